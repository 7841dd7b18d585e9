include(../support/python_test.cmake)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${script})
  string(REPLACE _ - name ${name})
  add_python_test(processes.${name} ${script})
endforeach()
