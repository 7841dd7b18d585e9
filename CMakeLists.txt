cmake_minimum_required(VERSION 3.25)
project(dp-hybrid VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(DP_HYBRID_TESTS "Build the tests and the benchmarks" OFF)

# The build tree has the layout of an installation, so one relative path serves both.
set(DP_HYBRID_LIBDIR lib/dp-hybrid)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DP_HYBRID_LIBDIR})

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-19 /usr/lib/llvm-22)
if(NOT LLVM_VERSION_MAJOR MATCHES "^(19|22)$")
  message(FATAL_ERROR "dp-hybrid needs LLVM 19 or 22, and found ${LLVM_VERSION} in ${LLVM_DIR}. "
                      "Name another with -DLLVM_DIR=/usr/lib/llvm-19/lib/cmake/llvm")
endif()
find_program(DP_HYBRID_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl>=0.25)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# Compiles a target as one translation unit, where parsing its libraries' headers is most of the
# cost. File-local names must then differ across its files.
function(build_as_one_unit target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_subdirectory(model)
add_subdirectory(static)
add_subdirectory(instrument)
add_subdirectory(runtime)
add_subdirectory(parallel-analysis)
add_subdirectory(speculation)
add_subdirectory(reports)
add_subdirectory(cli)
add_subdirectory(packaging)

if(DP_HYBRID_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
