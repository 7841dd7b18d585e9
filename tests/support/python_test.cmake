include_guard()

# Adds a test that runs a Python script, with its arguments, against the dp-hybrid of this build.
function(add_python_test name script)
  add_test(NAME ${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600
    ENVIRONMENT "DP_HYBRID=$<TARGET_FILE:dp-hybrid>;PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
endfunction()
