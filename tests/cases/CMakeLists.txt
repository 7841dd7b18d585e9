include(../support/python_test.cmake)

add_python_test(cases.annotations test_annotations.py)

file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program FILENAME name)
  add_python_test(cases.${name} check_program.py ${program} -O2)
  if(name MATCHES "^loops-")
    add_python_test(cases.${name}-O0 check_program.py ${program} -O0)
  endif()
endforeach()
