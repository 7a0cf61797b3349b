# A module that is loaded on the first Parquet file. Arrow comes from the folder of Apache's pyarrow
# wheel, or else from the system.
set(TOKMILL_PYARROW "" CACHE PATH "The folder of the pyarrow package, for its libraries")
if(TOKMILL_PYTHON)
  find_package(Python 3.10 COMPONENTS Interpreter REQUIRED)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
                  OUTPUT_VARIABLE TOKMILL_PYARROW OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

if(TOKMILL_PYARROW)
  file(GLOB arrow_libraries ${TOKMILL_PYARROW}/libarrow.so.* ${TOKMILL_PYARROW}/libparquet.so.*)
else()
  find_package(Parquet CONFIG QUIET)
  if(Parquet_FOUND)
    set(arrow_libraries Parquet::parquet_shared)
  endif()
endif()
if(NOT arrow_libraries)
  message(STATUS "Apache Arrow was not found, so this build does not read Parquet")
  return()
endif()

add_library(tokmill_parquet MODULE arrow_table.cpp)
target_link_libraries(tokmill_parquet PRIVATE ${arrow_libraries})
set_target_properties(tokmill_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TOKMILL_PYARROW)
  target_include_directories(tokmill_parquet SYSTEM PRIVATE ${TOKMILL_PYARROW}/include)
endif()
