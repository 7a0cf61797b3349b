# Adds the scanners to a target, each kernel compiled for its own CPU.
function(tokmill_add_scanners target)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_sources(${target} PRIVATE ${here}/../char_class.cpp ${here}/../piece_keys.cpp
    ${here}/../scalar.cpp ${here}/kernels.cpp)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt)
    target_sources(${target} PRIVATE ${here}/avx2.cpp ${here}/avx512.cpp)
    set_source_files_properties(${here}/avx2.cpp PROPERTIES COMPILE_OPTIONS "${avx2}")
    set_source_files_properties(${here}/avx512.cpp PROPERTIES
      COMPILE_OPTIONS "${avx2};-mavx512bw;-mavx512dq;-mavx512vbmi2")
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    target_sources(${target} PRIVATE ${here}/neon.cpp)
  endif()
endfunction()
