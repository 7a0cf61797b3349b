add_executable(tokmill
  arguments.cpp console.cpp count.cpp decode.cpp encode.cpp fairseq_preprocess.cpp inspect.cpp
  main.cpp megatron_preprocess.cpp numbers.cpp progress.cpp shared_options.cpp summary.cpp
  phrases.cpp train.cpp vocab.cpp)
target_link_libraries(tokmill PRIVATE tokmill_compat tokmill_learn CLI11::CLI11 spdlog::spdlog)
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS TOKMILL_VERSION="${PROJECT_VERSION}")
