# Joins files into `result`. The scripts become one module, so their imports are dropped: list each
# after those that it imports, and keep top-level names distinct.
function(read_files result folder)
  set(joined "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    file(READ ${folder}/${name} text)
    string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" text "${text}")
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

read_files(region templates region.dot)
read_files(layout templates layout.dot)
read_files(page page index.html)
read_files(style page base.css pieces.css views.css source.css pictures.css)
read_files(script page
  data.js dom.js format.js links.js widgets.js charts.js highlight.js listing.js arrows.js
  blockers.js nest.js opportunities.js verification.js overview.js loops.js loop.js
  speculation.js graph.js regions.js runs.js source.js main.js)
string(REPLACE "<!-- style -->" "<style>\n${style}</style>" page "${page}")
string(REPLACE "<!-- script -->" "<script type=\"module\">\n${script}</script>" page "${page}")
configure_file(embedded.cpp.in embedded.cpp @ONLY)
# Alone, it compiles in a moment after a change to the page.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(reports STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
build_as_one_unit(reports)
target_link_libraries(reports PUBLIC model PRIVATE nlohmann_json::nlohmann_json)
