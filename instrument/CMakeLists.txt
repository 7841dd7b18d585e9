# LLVM's own symbols come from the Clang that loads the plugin.
add_library(pass MODULE event_path.cpp event_writer.cpp library_calls.cpp planner.cpp plugin.cpp
  strided_loops.cpp)
set_target_properties(pass PROPERTIES OUTPUT_NAME dp-hybrid-pass)
build_as_one_unit(pass)
target_link_libraries(pass PRIVATE static)
install(TARGETS pass DESTINATION ${DP_HYBRID_LIBDIR})
