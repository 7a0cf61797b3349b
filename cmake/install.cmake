# What is installed, by component:
#   program    the command and its Parquet module, with Arrow unless the system has that
#   system     the C++ library, the manual, completions and the fairseq-preprocess link
#   wheel      the Python module, and a script in place of that link
#   libraries  copies of the shared libraries, for the wheel and the tarball

set(private lib/tokmill)
set_target_properties(tokmill PROPERTIES INSTALL_RPATH "$ORIGIN/../${private}")
install(TARGETS tokmill RUNTIME DESTINATION bin COMPONENT program)

if(TARGET tokmill_parquet)
  install(TARGETS tokmill_parquet LIBRARY DESTINATION ${private} COMPONENT program)
  set_target_properties(tokmill_parquet PROPERTIES INSTALL_RPATH "$ORIGIN")
endif()
if(TARGET tokmill_parquet AND TOKMILL_PYARROW)
  # The system has no Arrow, and the user's pyarrow may be of any version.
  file(GLOB arrow ${TOKMILL_PYARROW}/libarrow.so.* ${TOKMILL_PYARROW}/libparquet.so.*)
  file(GLOB notices ${TOKMILL_PYARROW}-*.dist-info/licenses/*.txt)
  install(FILES ${arrow} DESTINATION ${private} COMPONENT program)
  install(FILES ${notices} DESTINATION ${private}/licenses/arrow COMPONENT program)
endif()

install(CODE "set(program \"$<TARGET_FILE:tokmill>\")\nset(toolchain \"${TOKMILL_TOOLCHAIN}\")"
        COMPONENT libraries EXCLUDE_FROM_ALL)
install(SCRIPT cmake/copy_libraries.cmake COMPONENT libraries EXCLUDE_FROM_ALL)

if(TOKMILL_PYTHON)
  install(TARGETS _native LIBRARY DESTINATION . COMPONENT wheel)
  file(GLOB notices ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
  # The hash map within it has its licence only at the head of this file.
  file(GLOB map ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_hash.h)
  install(FILES ${notices} ${map} DESTINATION ${private}/licenses/nanobind COMPONENT wheel)
  install(PROGRAMS cmake/fairseq-preprocess DESTINATION libexec/tokmill COMPONENT wheel)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME system)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(tokmill-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS tokmill_api EXPORT tokmill LIBRARY DESTINATION lib)
install(EXPORT tokmill NAMESPACE tokmill:: FILE tokmill-config.cmake DESTINATION lib/cmake/tokmill)
install(FILES ${PROJECT_BINARY_DIR}/tokmill-config-version.cmake DESTINATION lib/cmake/tokmill)
install(DIRECTORY include/tokmill DESTINATION include)
install(DIRECTORY docs recipes DESTINATION share/doc/tokmill USE_SOURCE_PERMISSIONS)
install(FILES README.md LICENSE DESTINATION share/doc/tokmill)
install(FILES LICENSE DESTINATION share/doc/tokmill RENAME copyright)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/bin)
file(CREATE_LINK ../../bin/tokmill ${generated}/bin/fairseq-preprocess SYMBOLIC)
install(FILES ${generated}/bin/fairseq-preprocess DESTINATION libexec/tokmill)

# install_output(PATH ARGUMENT...) installs what the program prints.
function(install_output path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  add_custom_command(OUTPUT ${generated}/${name} COMMAND tokmill ${ARGN} > ${generated}/${name}
                     DEPENDS tokmill)
  target_sources(generated PRIVATE ${generated}/${name})
  install(FILES ${generated}/${name} DESTINATION ${folder})
endfunction()

add_custom_target(generated ALL)
install_output(share/man/man1/tokmill.1 manual)
install_output(share/bash-completion/completions/tokmill.bash completions bash)
install_output(share/zsh/vendor-completions/_tokmill completions zsh)
install_output(share/fish/vendor_completions.d/tokmill.fish completions fish)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The tokmill project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Turns text corpora into memory-mapped token datasets")
set(CPACK_PACKAGE_FILE_NAME tokmill-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/per_package.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Exact, fast tokenizing for Megatron, fairseq and others.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is loaded when first needed, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13 | libarchive13t64")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4, libssl3 | libssl3t64, ca-certificates")
include(CPack)
