find_package(Python 3.10 COMPONENTS Interpreter Development.Module REQUIRED)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE dataset.cpp module.cpp tokenizer.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_native PRIVATE tokmill_batch)
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/lib/tokmill")
