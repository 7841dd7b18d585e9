add_library(speculation STATIC candidates.cpp ranking.cpp)
target_link_libraries(speculation PUBLIC model)
