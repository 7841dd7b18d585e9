file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(model STATIC ${sources})
target_link_libraries(model PUBLIC fmt::fmt
  PRIVATE cereal::cereal nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)
