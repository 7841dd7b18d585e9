find_package(benchmark REQUIRED)
add_executable(hot-paths hot_paths.cpp)
target_link_libraries(hot-paths PRIVATE parallel-analysis benchmark::benchmark_main)
add_executable(saved-events saved_events.cpp)
target_link_libraries(saved-events PRIVATE parallel-analysis)

# Only that the cases still run: speed is never a test.
add_test(NAME benchmarks.hot_paths COMMAND hot-paths --benchmark_min_time=0)
