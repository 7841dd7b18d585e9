target_sources(dp-hybrid PRIVATE findings.cpp profiled_process.cpp report.cpp run.cpp run_store.cpp)
target_link_libraries(dp-hybrid PRIVATE parallel-analysis speculation reports)
add_dependencies(dp-hybrid pass runtime runtime-static)
