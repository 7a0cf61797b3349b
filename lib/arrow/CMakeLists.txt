# A module that is loaded on the first Parquet or Arrow file. Arrow comes from the folder of Apache's
# pyarrow wheel, or else from the system.
if(TOKMILL_PYARROW)
  file(GLOB arrow_libraries ${TOKMILL_PYARROW}/libarrow.so.* ${TOKMILL_PYARROW}/libparquet.so.*)
else()
  find_package(Parquet CONFIG QUIET)
  if(Parquet_FOUND)
    set(arrow_libraries Parquet::parquet_shared)
  endif()
endif()
if(NOT arrow_libraries)
  message(STATUS "Apache Arrow was not found, so this build reads neither Parquet nor Arrow")
  return()
endif()

add_library(tokmill_parquet MODULE arrow_batches.cpp arrow_columns.cpp json_rows.cpp page_pool.cpp
                                   parquet_table.cpp table_file.cpp table_writers.cpp)
target_link_libraries(tokmill_parquet PRIVATE ${arrow_libraries})
set_target_properties(tokmill_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TOKMILL_PYARROW)
  target_include_directories(tokmill_parquet SYSTEM PRIVATE ${TOKMILL_PYARROW}/include)
endif()
