# Finds the system's libraries, and names all that are missing at once.

set(missing "")

# need_package(NAME DEBIAN_PACKAGE)
macro(need_package name package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${package})
  endif()
endmacro()

# need_modules(TARGET MODULE:DEBIAN_PACKAGE...) defines PkgConfig::TARGET.
macro(need_modules target)
  set(modules "")
  foreach(entry ${ARGN})
    string(REPLACE ":" ";" pair ${entry})
    list(GET pair 0 module)
    list(GET pair 1 package)
    list(APPEND modules ${module})
    execute_process(COMMAND "${PKG_CONFIG_EXECUTABLE}" --exists ${module} RESULT_VARIABLE absent)
    if(NOT absent STREQUAL "0")
      list(APPEND lacking_${target} ${package})
    endif()
  endforeach()
  if(PkgConfig_FOUND)
    pkg_check_modules(${target} QUIET IMPORTED_TARGET ${modules})
  endif()
  if(NOT ${target}_FOUND)
    list(APPEND missing ${lacking_${target}})
  endif()
endmacro()

find_package(Threads REQUIRED)
need_package(PkgConfig pkg-config)
need_package(BZip2 libbz2-dev)
need_package(CLI11 libcli11-dev)
need_package(fmt libfmt-dev)
need_package(simdjson libsimdjson-dev)
if(fmt_FOUND)
  need_package(spdlog libspdlog-dev)
else()
  list(APPEND missing libspdlog-dev)
endif()
need_modules(codecs libzstd:libzstd-dev libisal:libisal-dev liblzma:liblzma-dev liblz4:liblz4-dev
             zlib:zlib1g-dev)
need_modules(xml expat:libexpat1-dev)
need_modules(regex re2:libre2-dev oniguruma:libonig-dev)
# Headers only: xxHash is inlined, and the others are loaded when first needed.
need_modules(headers libxxhash:libxxhash-dev libcurl:libcurl4-openssl-dev libarchive:libarchive-dev
             libcrypto:libssl-dev)
include_directories(SYSTEM ${headers_INCLUDE_DIRS})

set(TOKMILL_PYARROW "" CACHE PATH "The folder of the pyarrow package, for its libraries")
if(SKBUILD AND NOT TOKMILL_PYARROW)
  find_package(Python 3.10 COMPONENTS Interpreter REQUIRED)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
                  OUTPUT_VARIABLE TOKMILL_PYARROW OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "tokmill needs libraries that are not installed. On Debian or Ubuntu, run:\n"
                      "    sudo apt-get install ${missing}\n"
                      "Elsewhere, install their equivalents.")
endif()
