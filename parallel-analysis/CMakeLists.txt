file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(parallel-analysis STATIC ${sources})
target_link_libraries(parallel-analysis PUBLIC model TBB::tbb Boost::headers PkgConfig::isl)
# Packing neighbouring scalars into vectors costs the hot loops more than it saves.
target_compile_options(parallel-analysis PRIVATE -fno-semantic-interposition -fno-tree-slp-vectorize)
# A chain of tests is predicted better than a jump through a table.
set_source_files_properties(decoder.cpp PROPERTIES COMPILE_OPTIONS -fno-jump-tables)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(parallel-analysis PRIVATE -mpopcnt -mprfchw)
endif()
