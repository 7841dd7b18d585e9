include(../support/python_test.cmake)

add_python_test(build.wrappers test_wrappers.py)
add_python_test(build.make test_make.py)
add_python_test(build.systems test_build_systems.py)
add_python_test(build.loose-sources test_loose_sources.py)
add_python_test(build.command-line test_command_line.py)
add_python_test(build.installation test_installation.py)
set_property(TEST build.installation APPEND PROPERTY
  ENVIRONMENT DP_HYBRID_BUILD_TREE=${PROJECT_BINARY_DIR})
