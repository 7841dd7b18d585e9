add_library(model STATIC encoding.cpp files.cpp profile.cpp)
target_link_libraries(model PUBLIC fmt::fmt
  PRIVATE cereal::cereal nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)
