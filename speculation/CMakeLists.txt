file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(speculation STATIC ${sources})
build_as_one_unit(speculation)
target_link_libraries(speculation PUBLIC model parallel-analysis PRIVATE cereal::cereal)

file(GLOB sources CONFIGURE_DEPENDS compile-time/*.cpp)
add_executable(dp-hybrid-ddg ${sources})
build_as_one_unit(dp-hybrid-ddg)
set_target_properties(dp-hybrid-ddg PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(dp-hybrid-ddg PRIVATE static cereal::cereal LLVM)
install(TARGETS dp-hybrid-ddg DESTINATION ${DP_HYBRID_LIBDIR})
