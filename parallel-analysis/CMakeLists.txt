add_library(parallel-analysis STATIC
  analyser.cpp cell_rules.cpp channel_reader.cpp clause_evidence.cpp cu_graph.cpp decoder.cpp
  dependence_log.cpp event_table.cpp loop_rules.cpp mapping.cpp plane_pool.cpp profile_builder.cpp
  program.cpp region_stack.cpp register_file.cpp shadow_memory.cpp shard.cpp stage_scheduler.cpp strides.cpp tally.cpp
  update_purity.cpp)
target_link_libraries(parallel-analysis PUBLIC model TBB::tbb Boost::headers)
target_compile_options(parallel-analysis PRIVATE -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(parallel-analysis PRIVATE -mpopcnt -mprfchw)
endif()
