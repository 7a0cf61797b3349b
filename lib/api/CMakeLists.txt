# What the C++ library and the Python module have in common.
add_library(tokmill_batch STATIC batch_tokenizer.cpp chat_tokenizer.cpp dataset_builder.cpp rows.cpp)
target_link_libraries(tokmill_batch PUBLIC tokmill_encode)

# Shared, so that its users need none of the libraries behind it.
add_library(tokmill_api SHARED tokmill.cpp)
target_link_libraries(tokmill_api PRIVATE tokmill_batch)
target_compile_features(tokmill_api PUBLIC cxx_std_20)
target_include_directories(tokmill_api INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(tokmill_api PROPERTIES
  OUTPUT_NAME tokmill EXPORT_NAME tokmill VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH "$ORIGIN/tokmill")
