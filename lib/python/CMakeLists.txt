find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} REQUIRED)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE dataset.cpp module.cpp
                    tokenizer.cpp writer.cpp)
foreach(runtime nanobind-static nanobind-static-abi3)
  if(TARGET ${runtime})
    target_compile_options(${runtime} PRIVATE -w)
  endif()
endforeach()
target_link_libraries(_native PRIVATE tokmill_batch)
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/lib/tokmill")
