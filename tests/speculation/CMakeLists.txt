include(../support/python_test.cmake)

add_executable(speculation-test models_test.cpp oracle_test.cpp traces_test.cpp)
build_as_one_unit(speculation-test)
target_link_libraries(speculation-test PRIVATE speculation GTest::gtest_main)
add_test(NAME speculation.properties COMMAND speculation-test)

add_python_test(speculation.default-run test_default_run.py)
add_python_test(speculation.simulate test_simulate.py)
