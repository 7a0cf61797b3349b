file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tokmill_fuzz EXCLUDE_FROM_ALL ${sources})
target_link_libraries(tokmill_fuzz PRIVATE tokmill_learn tokmill_curate)
target_link_options(tokmill_fuzz PRIVATE -fsanitize=fuzzer)
