include(../support/python_test.cmake)

add_python_test(patch.changes test_changes.py)
add_python_test(patch.verify test_verify.py)
add_python_test(patch.scratch test_scratch.py)
add_python_test(patch.examples test_examples.py)
add_python_test(patch.random random_programs.py)
set_property(TEST patch.random APPEND PROPERTY ENVIRONMENT_MODIFICATION
  PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/differential)

add_executable(patch-test expected_output_test.cpp)
target_link_libraries(patch-test PRIVATE patch GTest::gtest_main)
gtest_discover_tests(patch-test TEST_PREFIX patch. DISCOVERY_MODE PRE_TEST)
