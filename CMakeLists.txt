cmake_minimum_required(VERSION 3.21)
project(tokmill VERSION 0.1.0 LANGUAGES CXX)

option(TOKMILL_WERROR "Treat compiler warnings as errors" OFF)
option(TOKMILL_TESTS "Define the test targets" ON)
option(TOKMILL_PYTHON "Build the Python module, as pip does" OFF)
option(TOKMILL_KERNELS_ONLY "Build only kernel_check, which needs no library" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of the compiler's time goes to the libraries' headers, so a folder's sources are joined.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile a folder's sources joined")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "How many are joined at most")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, the builds of other checkouts and of pip find the same objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Designated initializers leave the other fields at their defaults on purpose. Unigram's sums must
# round as the references' do, so no multiply and add may fuse.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffp-contract=off
                    $<$<BOOL:${TOKMILL_WERROR}>:-Werror>)
# GCC 12 raises these two inside std::string and std::variant (its bugs 105329 and 80635).
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wthread-safety>)
# A compiled tokenizer is only for the build that wrote it.
add_link_options(LINKER:--build-id)
include_directories(${PROJECT_SOURCE_DIR})
# An RPATH, unlike a RUNPATH, also serves the libraries that a packaged library needs.
add_link_options(LINKER:--disable-new-dtags)
# That is also how a program finds the Parquet module.
list(PREPEND CMAKE_BUILD_RPATH $ORIGIN)

# One static library a folder: tokmill_library(NAME [IN FOLDER...] USES ...) defines tokmill_NAME,
# of the sources in the folder NAME, or in those folders.
function(tokmill_library name)
  cmake_parse_arguments(arg "" "" "IN;USES" ${ARGN})
  if(NOT arg_IN)
    set(arg_IN ${name})
  endif()
  list(TRANSFORM arg_IN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_IN})
  add_library(tokmill_${name} STATIC ${sources})
  target_link_libraries(tokmill_${name} PUBLIC ${arg_USES})
endfunction()

if(NOT TOKMILL_KERNELS_ONLY)
  include(cmake/dependencies.cmake)
  add_subdirectory(formats)
  add_subdirectory(lib)
  add_subdirectory(cmd)
  include(cmake/install.cmake)
endif()

if(TOKMILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
