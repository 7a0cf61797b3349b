add_executable(tokmill_fuzz EXCLUDE_FROM_ALL corpus.cpp files.cpp kernels.cpp main.cpp)
target_link_libraries(tokmill_fuzz PRIVATE tokmill_transform)
target_link_options(tokmill_fuzz PRIVATE -fsanitize=fuzzer)
