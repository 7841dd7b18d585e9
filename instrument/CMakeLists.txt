# LLVM's own symbols come from the Clang that loads the plugin.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pass MODULE ${sources})
set_target_properties(pass PROPERTIES OUTPUT_NAME dp-hybrid-pass)
build_as_one_unit(pass)
target_link_libraries(pass PRIVATE static)
install(TARGETS pass DESTINATION ${DP_HYBRID_LIBDIR})
