# The toolchain of the packages: conda-forge's compiler and libraries, in the folder that the
# variable TOKMILL_TOOLCHAIN names, against glibc 2.28.
set(prefix $ENV{TOKMILL_TOOLCHAIN})
set(CMAKE_CXX_COMPILER ${prefix}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_PREFIX_PATH ${prefix})
set(ENV{PKG_CONFIG_LIBDIR} ${prefix}/lib/pkgconfig:${prefix}/share/pkgconfig)
set(TOKMILL_TOOLCHAIN ${prefix})

# GCC 12.4 raises these inside std::copy, for a list of one element.
set(CMAKE_CXX_FLAGS_INIT "-Wno-array-bounds -Wno-stringop-overread")
# The compiler's own settings would write its folder into every installed file.
set(specs ${CMAKE_BINARY_DIR}/plain.specs)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -dumpspecs OUTPUT_FILE ${specs})
set(CMAKE_BUILD_RPATH ${prefix}/lib)
# Such systems have too old a libstdc++ for C++20. Ours is hidden, so that the system's still serves
# the libraries that need it, and whatever else is in a Python process.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-static-libstdc++ -Wl,--exclude-libs,ALL -Wl,--as-needed -specs=${specs} -L${prefix}/lib")
endforeach()
