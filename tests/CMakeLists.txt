# The kernels' test needs no library, so that it can be cross-compiled.
add_executable(kernel_check EXCLUDE_FROM_ALL pretokenize/kernel_check.cpp)
if(TOKMILL_KERNELS_ONLY)
  include(${PROJECT_SOURCE_DIR}/lib/pretokenize/kernels/kernels.cmake)
  tokmill_add_scanners(kernel_check)
  target_sources(kernel_check PRIVATE ../formats/base/utf8.cpp ../lib/unicode/sets.cpp
                                      ../lib/unicode/tables.cpp)
else()
  target_link_libraries(kernel_check PRIVATE tokmill_pretokenize)
endif()
add_test(NAME kernels COMMAND kernel_check)

# Only the preset `fuzz` can link it, but lint needs to know its sources.
if(NOT TOKMILL_KERNELS_ONLY)
  add_subdirectory(fuzz)
endif()

find_package(Catch2 QUIET)
if(TOKMILL_KERNELS_ONLY OR NOT Catch2_FOUND)
  return()
endif()

add_executable(tokmill_tests EXCLUDE_FROM_ALL
  corpus/json_record_test.cpp crash/crash_test.cpp
  dataset/writer_test.cpp io/shared_writer_test.cpp match/match_test.cpp
  models/bpe_test.cpp models/unigram_test.cpp
  pipeline/encode_test.cpp pretokenize/patterns_test.cpp tokenizer/encoder_test.cpp
  train/bpe_trainer_test.cpp train/word_table_test.cpp transform/best_fit_test.cpp
  support/tokenizers.cpp)
# It uses the namespace `spec`, whose names are also those of the stages.
set_source_files_properties(support/tokenizers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(tokmill_tests kernel_check)
# The tests' own code gains little from optimizing, and Catch2's macros make it slow.
target_compile_options(tokmill_tests PRIVATE -O1)
target_link_libraries(tokmill_tests PRIVATE tokmill_transform)
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(tokmill_tests PRIVATE support/catch2_main.cpp)
  target_link_libraries(tokmill_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(tokmill_tests PRIVATE Catch2::Catch2WithMain)
endif()

foreach(part corpus crash dataset io match models pipeline pretokenize tokenizer train transform)
  add_test(NAME ${part} COMMAND tokmill_tests "[${part}]")
endforeach()
