add_library(model STATIC files.cpp)
target_link_libraries(model PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)
