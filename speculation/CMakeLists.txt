file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(speculation STATIC ${sources})
target_link_libraries(speculation PUBLIC model)
