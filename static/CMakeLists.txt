set(effects ${CMAKE_CURRENT_SOURCE_DIR}/library_effects.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${effects})
file(READ ${effects} table)
file(CONFIGURE OUTPUT library_effects.inc CONTENT "R\"table(@table@)table\"" @ONLY)

add_library(static STATIC
  bounds.cpp clause_names.cpp cleanups.cpp computational_units.cpp debug_info.cpp equivalence.cpp
  errno_reads.cpp facts_builder.cpp formats.cpp inductions.cpp inliner.cpp library_effects.cpp
  loop_headers.cpp loop_roles.cpp module_analysis.cpp reductions.cpp registers.cpp source_loops.cpp
  spellings.cpp variables.cpp)
target_include_directories(static SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_include_directories(static PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
build_as_one_unit(static)
target_link_libraries(static PUBLIC model)
