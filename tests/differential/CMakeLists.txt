# -B keeps bytecode out of the source tree.
set(python ${Python3_EXECUTABLE} -B)
set(driver ${python} ${CMAKE_CURRENT_SOURCE_DIR}/run.py)

add_test(NAME differential.oracle COMMAND ${python} -m unittest test_oracle
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME differential.interpreter
         COMMAND ${driver} --compiler ${CMAKE_C_COMPILER} --seed 1001 --count 50)
add_test(NAME differential.programs
         COMMAND ${driver} --tool $<TARGET_FILE:dp-hybrid> --seed 1 --count 300 --both)
set_tests_properties(differential.programs PROPERTIES PROCESSORS 2 TIMEOUT 900)
