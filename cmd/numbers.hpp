#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cmd/command.hpp"

/// Numbers as people type and read them.
namespace tokmill::cmd {

Option number(std::string names, std::string help, uint64_t& target, uint64_t least, uint64_t most);
/// It may end in K, M, B or G, and T, for powers of `thousand`, and then have a fraction.
Option token_count(std::string names, std::string help, uint64_t& target, uint64_t most,
                   uint64_t thousand, uint64_t least = 1);
/// The same for the length of a sequence, where 8K is 8,192, as in a model's context.
inline Option token_length(std::string names, const std::string& help, uint64_t& target,
                           uint64_t most) {
  return token_count(std::move(names), help + "; 8K is 8192", target, most, 1024);
}
/// Bytes, with an optional K, M, G or T for powers of 1024.
Option size(std::string names, std::string help, uint64_t& target, uint64_t most);

/// Throws a UsageError unless the text is a finite number of at least `least`.
double parse_real(std::string_view text, double least);

/// 0 if the whole is.
inline double fraction(uint64_t part, uint64_t whole) {
  return whole > 0 ? double(part) / double(whole) : 0;
}

std::string grouped(uint64_t value);                         ///< 1,234,567
std::string counted(uint64_t value, std::string_view noun);  ///< 1 token, 2 tokens
std::string percent(uint64_t part, uint64_t whole);          ///< 12.50%
std::string byte_size(double bytes);                         ///< 1.4 GB
std::string duration(double seconds);                        ///< 0.25 s, 3 min 20 s

}  // namespace tokmill::cmd
