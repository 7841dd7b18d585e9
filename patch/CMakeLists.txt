file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(patch STATIC ${sources})
build_as_one_unit(patch)
target_link_libraries(patch PUBLIC speculation reports)

# A program of its own, since loading Clang would slow the start of every command.
find_path(DP_HYBRID_LIBCLANG_HEADERS clang-c/Index.h HINTS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
find_library(DP_HYBRID_LIBCLANG clang HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_executable(dp-hybrid-parse parser/main.cpp)
set_target_properties(dp-hybrid-parse PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(dp-hybrid-parse SYSTEM PRIVATE ${DP_HYBRID_LIBCLANG_HEADERS})
target_link_libraries(dp-hybrid-parse PRIVATE model cereal::cereal ${DP_HYBRID_LIBCLANG})
install(TARGETS dp-hybrid-parse DESTINATION ${DP_HYBRID_LIBDIR})

# `verify` links the first into the user's program and preloads the second, so they use libc alone.
add_library(dp-hybrid-timers STATIC probes/timers.cpp)
add_library(dp-hybrid-clock MODULE probes/clock.cpp)
foreach(probe dp-hybrid-timers dp-hybrid-clock)
  target_compile_options(${probe} PRIVATE -fno-exceptions -fno-sanitize=all)
  target_link_options(${probe} PRIVATE -fno-sanitize=all LINKER:--as-needed)
endforeach()
set_target_properties(dp-hybrid-timers PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
configure_file(probes/timers.h ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dp-hybrid-timers.h COPYONLY)
install(TARGETS dp-hybrid-timers dp-hybrid-clock DESTINATION ${DP_HYBRID_LIBDIR})
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dp-hybrid-timers.h DESTINATION ${DP_HYBRID_LIBDIR})
