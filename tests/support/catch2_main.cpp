// Catch2 2 ships no main function as a library.
#ifndef __clang_analyzer__
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
