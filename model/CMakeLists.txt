find_path(MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(model STATIC ${sources})
build_as_one_unit(model)
target_link_libraries(model PUBLIC fmt::fmt
  PRIVATE cereal::cereal Boost::headers PkgConfig::zstd PkgConfig::xxhash)
target_include_directories(model SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIR})
target_compile_definitions(model PRIVATE MSGPACK_NO_BOOST)
