#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cmd/command.hpp"

/// Numbers as people type and read them.
namespace tokmill::cmd {

Option number(std::string names, std::string help, uint64_t& target, uint64_t least, uint64_t most);
/// Bytes, with an optional K, M, G or T for powers of 1024.
Option size(std::string names, std::string help, uint64_t& target, uint64_t most);

/// Throws a UsageError unless the text is a finite number of at least `least`.
double parse_real(std::string_view text, double least);

std::string grouped(uint64_t value);                         ///< 1,234,567
std::string counted(uint64_t value, std::string_view noun);  ///< 1 token, 2 tokens
std::string byte_size(double bytes);                         ///< 1.4 GB
std::string duration(double seconds);                        ///< 0.25 s, 3 min 20 s

}  // namespace tokmill::cmd
