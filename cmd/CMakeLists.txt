add_executable(tokmill
  arguments.cpp completions.cpp console.cpp count.cpp dataset_commands.cpp decode.cpp encode.cpp
  fairseq_preprocess.cpp inspect.cpp main.cpp manual.cpp megatron_preprocess.cpp merge.cpp
  numbers.cpp pack.cpp phrases.cpp progress.cpp shared_options.cpp shuffle.cpp split.cpp summary.cpp
  train.cpp verify.cpp vocab.cpp)
target_link_libraries(tokmill PRIVATE
  tokmill_compat tokmill_learn tokmill_transform CLI11::CLI11 spdlog::spdlog)
set_source_files_properties(arguments.cpp manual.cpp PROPERTIES
  COMPILE_DEFINITIONS TOKMILL_VERSION="${PROJECT_VERSION}")
