add_executable(tokmill
  arguments.cpp console.cpp count.cpp decode.cpp encode.cpp inspect.cpp main.cpp numbers.cpp
  progress.cpp shared_options.cpp summary.cpp)
target_link_libraries(tokmill PRIVATE tokmill_pipeline CLI11::CLI11 spdlog::spdlog)
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS TOKMILL_VERSION="${PROJECT_VERSION}")
