file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(parallel-analysis STATIC ${sources})
build_as_one_unit(parallel-analysis)
# The inner loops of the stages stay apart, so that other code cannot change what they inline.
set_source_files_properties(
  cell_rules.cpp decoder.cpp dependence_finder.cpp flow_finder.cpp region_stack.cpp
  register_file.cpp shard.cpp shard_ranges.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Boost's disjoint sets do not compile after its graphs.
set_source_files_properties(nest_geometry.cpp profile_builder.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(parallel-analysis PUBLIC model TBB::tbb Boost::headers PkgConfig::isl)
# Packing neighbouring scalars into vectors costs the hot loops more than it saves.
target_compile_options(parallel-analysis PRIVATE -fno-semantic-interposition -fno-tree-slp-vectorize)
# A chain of tests is predicted better than a jump through a table.
set_source_files_properties(decoder.cpp PROPERTIES COMPILE_OPTIONS -fno-jump-tables)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(parallel-analysis PRIVATE -mpopcnt -mprfchw)
endif()
