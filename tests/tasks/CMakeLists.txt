include(../support/python_test.cmake)

add_python_test(tasks.graphs test_graphs.py)
add_python_test(tasks.ranking test_ranking.py)
add_python_test(tasks.lifted-edges test_lifted_edges.py)

add_executable(unit-rules-test unit_rules_test.cpp)
target_link_libraries(unit-rules-test PRIVATE parallel-analysis GTest::gtest_main)
gtest_discover_tests(unit-rules-test TEST_PREFIX tasks. DISCOVERY_MODE PRE_TEST)
