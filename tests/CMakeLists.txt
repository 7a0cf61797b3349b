# The kernels' test needs no library, so that it can be cross-compiled.
add_executable(kernel_check EXCLUDE_FROM_ALL tokenizer/pretokenize/kernel_check.cpp)
if(TOKMILL_KERNELS_ONLY)
  include(${PROJECT_SOURCE_DIR}/lib/tokenizer/pretokenize/kernels/kernels.cmake)
  tokmill_add_scanners(kernel_check)
  target_sources(kernel_check PRIVATE ../formats/base/utf8.cpp ../lib/unicode/sets.cpp
                                      ../lib/unicode/tables.cpp)
else()
  target_link_libraries(kernel_check PRIVATE tokmill_pretokenize)
endif()
add_test(NAME kernels COMMAND kernel_check)

# Only the preset `asan` can link the fuzzer, but lint needs to know its sources.
if(NOT TOKMILL_KERNELS_ONLY)
  add_subdirectory(fuzz)
  add_executable(tokmill_simulation EXCLUDE_FROM_ALL pipeline/simulation.cpp)
  target_link_libraries(tokmill_simulation PRIVATE tokmill_pipeline tokmill_dataset)
endif()

find_package(Catch2 QUIET)
if(TOKMILL_KERNELS_ONLY OR NOT Catch2_FOUND)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(tokmill_tests EXCLUDE_FROM_ALL ${sources} support/tokenizers.cpp)
# It uses the namespace `spec`, whose names are also those of the stages.
set_source_files_properties(support/tokenizers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(tokmill_tests kernel_check)
# The tests' own code gains little from optimizing, and Catch2's macros make it slow.
target_compile_options(tokmill_tests PRIVATE -O1)
target_link_libraries(tokmill_tests PRIVATE tokmill_fairseq tokmill_megatron tokmill_curate)
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(tokmill_tests PRIVATE support/catch2_main.cpp)
  set_source_files_properties(support/catch2_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "-O0;-fno-sanitize=undefined")
  target_link_libraries(tokmill_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(tokmill_tests PRIVATE Catch2::Catch2WithMain)
endif()

# A test's tag is the name of its folder.
list(TRANSFORM sources REPLACE "^(.*/)?([^/]+)/[^/]+$" "\\2" OUTPUT_VARIABLE parts)
list(REMOVE_DUPLICATES parts)
foreach(part ${parts})
  add_test(NAME ${part} COMMAND tokmill_tests "[${part}]")
  # Catch2 2 counts that as a success.
  set_tests_properties(${part} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
endforeach()
