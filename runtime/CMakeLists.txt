file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(runtime-objects OBJECT ${sources})
target_compile_options(runtime-objects PRIVATE -fno-exceptions -fno-rtti -fvisibility=hidden
                       -ftls-model=initial-exec -fno-sanitize=all)

# One shared copy serves a program and all its libraries. The archive is for -static.
add_library(runtime SHARED $<TARGET_OBJECTS:runtime-objects>)
add_library(runtime-static STATIC $<TARGET_OBJECTS:runtime-objects>)
set_target_properties(runtime runtime-static PROPERTIES OUTPUT_NAME dp-hybrid-rt LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_options(runtime PRIVATE LINKER:--no-undefined LINKER:--as-needed LINKER:-z,nodelete)

file(COPY include DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS runtime runtime-static DESTINATION ${DP_HYBRID_LIBDIR})
install(DIRECTORY include DESTINATION ${DP_HYBRID_LIBDIR})
