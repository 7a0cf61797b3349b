set(version ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
set(write_version ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
                  -DOUTPUT=${version} -P ${PROJECT_SOURCE_DIR}/cmake/write_version.cmake)
execute_process(COMMAND ${write_version})  # For lint, which builds nothing.
add_custom_target(tokmill_version COMMAND ${write_version} BYPRODUCTS ${version} VERBATIM)
set_source_files_properties(${version} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tokmill ${sources} ${version})
add_dependencies(tokmill tokmill_version)
target_link_libraries(tokmill PRIVATE tokmill_fairseq tokmill_megatron tokmill_curate CLI11::CLI11
  $<IF:$<BOOL:${TOKMILL_TOOLCHAIN}>,spdlog::spdlog_header_only,spdlog::spdlog>)
