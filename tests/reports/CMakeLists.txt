add_library(report-samples STATIC samples.cpp)
target_link_libraries(report-samples PUBLIC reports)

add_executable(reports-test baseline_test.cpp graph_test.cpp suggestion_test.cpp text_test.cpp)
build_as_one_unit(reports-test)
target_link_libraries(reports-test PRIVATE report-samples GTest::gmock GTest::gtest_main)
gtest_discover_tests(reports-test TEST_PREFIX reports.)

add_executable(render-sample render_sample.cpp)
target_link_libraries(render-sample PRIVATE report-samples)

# These need `npm ci`, and the page's also needs Chromium on PATH.
foreach(suite IN ITEMS formats page)
  add_test(NAME reports.${suite} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${suite}.test.js)
  set_tests_properties(reports.${suite} PROPERTIES
    TIMEOUT 300
    ENVIRONMENT "RENDER_SAMPLE=$<TARGET_FILE:render-sample>;DP_HYBRID=$<TARGET_FILE:dp-hybrid>")
endforeach()

include(../support/python_test.cmake)
add_python_test(reports.command test_command.py)
