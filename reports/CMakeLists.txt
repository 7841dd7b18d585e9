# Joins files of page/ into `result`. The scripts become one module, so their imports are dropped:
# list each after those that it imports, and keep top-level names distinct.
function(read_page_files result)
  set(joined "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} text)
    string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" text "${text}")
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

read_page_files(page index.html)
read_page_files(style style.css)
read_page_files(script
  data.js dom.js format.js links.js widgets.js highlight.js listing.js blockers.js
  overview.js loops.js loop.js speculation.js source.js main.js)
string(REPLACE "<!-- style -->" "<style>\n${style}</style>" page "${page}")
string(REPLACE "<!-- script -->" "<script type=\"module\">\n${script}</script>" page "${page}")
configure_file(page_template.cpp.in page_template.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(reports STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
build_as_one_unit(reports)
target_link_libraries(reports PUBLIC model PRIVATE nlohmann_json::nlohmann_json)
