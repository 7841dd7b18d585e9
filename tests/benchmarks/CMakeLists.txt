add_test(NAME benchmarks.nightly
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_nightly.py)
set_tests_properties(benchmarks.nightly PROPERTIES
                     ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/benchmarks)
