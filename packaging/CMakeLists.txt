# The manual page is made of the commands' own help, so that the two cannot differ.
set(manual ${CMAKE_CURRENT_BINARY_DIR}/dp-hybrid.1)
add_custom_command(OUTPUT ${manual}.gz
  COMMAND ${CMAKE_COMMAND} -DTOOL=$<TARGET_FILE:dp-hybrid> -DVERSION=${PROJECT_VERSION}
          -DMANUAL=${manual} -P ${CMAKE_CURRENT_SOURCE_DIR}/write_manual.cmake
  COMMAND gzip -9nf ${manual}
  DEPENDS dp-hybrid write_manual.cmake dp-hybrid.1.in
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual}.gz)

install(FILES ${manual}.gz DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME dp-hybrid)
install(FILES ../README.md DESTINATION share/doc/dp-hybrid)
install(DIRECTORY ../docs DESTINATION share/doc/dp-hybrid)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The dp-hybrid developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds the loops of C and C++ programs that can run in parallel")
set(CPACK_PACKAGE_DESCRIPTION
  "It profiles every data dependence of a real run. Each loop gets a verdict,\n\
and either an OpenMP pragma or the variables that block it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, graphviz, \
libomp-${LLVM_VERSION_MAJOR}-dev, libclang-rt-${LLVM_VERSION_MAJOR}-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make, patch")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, meson")
include(CPack)
