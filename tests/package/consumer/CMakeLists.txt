add_executable(check_api check_api.cpp)
target_compile_options(check_api PRIVATE -Wall -Wextra -Werror)
target_link_libraries(check_api PRIVATE tokmill::tokmill)
