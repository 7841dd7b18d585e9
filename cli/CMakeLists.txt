file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/redirect\\.cpp$")
add_executable(dp-hybrid ${sources})
build_as_one_unit(dp-hybrid)
target_link_libraries(dp-hybrid PRIVATE
  parallel-analysis speculation reports CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(dp-hybrid PRIVATE
  DP_HYBRID_CLANG="${DP_HYBRID_CLANG}"
  DP_HYBRID_LIBDIR="${DP_HYBRID_LIBDIR}"
  DP_HYBRID_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}"
  DP_HYBRID_VERSION="${PROJECT_VERSION}")

# Every process of a user's build loads this, so it must not bring libstdc++ with it.
add_library(dp-hybrid-redirect MODULE redirect.cpp)
target_link_options(dp-hybrid-redirect PRIVATE LINKER:--as-needed)

if(NOT DP_HYBRID_SANITIZE)
  add_dependencies(dp-hybrid pass runtime runtime-static dp-hybrid-redirect)
endif()

install(TARGETS dp-hybrid DESTINATION bin)
install(TARGETS dp-hybrid-redirect DESTINATION ${DP_HYBRID_LIBDIR})

file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(name dp-hybrid-cc dp-hybrid-c++)
  file(CREATE_LINK dp-hybrid ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} DESTINATION bin)
endforeach()
