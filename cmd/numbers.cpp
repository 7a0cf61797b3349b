#include "cmd/numbers.hpp"

#include <cmath>

#include "formats/base/strings.hpp"
#include "lib/io/memory_budget.hpp"

namespace tokmill::cmd {
namespace {

/// Such as 8K or 1.5B, if that is a whole number.
std::optional<uint64_t> parse_with_unit(std::string_view text, uint64_t thousand) {
  constexpr std::string_view kUnits = "KMBGT";
  constexpr int kPowers[] = {1, 2, 3, 3, 4};
  const size_t unit = text.empty() ? text.npos : kUnits.find(text.back());
  if (unit == text.npos) return std::nullopt;
  text.remove_suffix(1);
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  const auto digits = parse_integer<uint32_t>(std::string(text.substr(0, point)).append(decimals));
  if (!digits) return std::nullopt;
  __uint128_t value = *digits;
  for (int i = 0; i < kPowers[unit]; ++i) value *= thousand;
  for (size_t i = 0; i < decimals.size(); ++i) {
    if (value % 10 != 0) return std::nullopt;
    value /= 10;
  }
  return value <= UINT64_MAX ? std::optional(uint64_t(value)) : std::nullopt;
}

}  // namespace

Option number(std::string names, std::string help, uint64_t& target, uint64_t least,
              uint64_t most) {
  return {std::move(names), "N", std::move(help), [&target, least, most](const std::string& text) {
            const auto value = parse_integer<uint64_t>(text);
            if (!value || *value < least || *value > most) {
              throw UsageError("{} is not a whole number from {} to {}", quote(text), least, most);
            }
            target = *value;
          }};
}

Option token_count(std::string names, std::string help, uint64_t& target, uint64_t most,
                   uint64_t thousand, uint64_t least) {
  Option option = number(std::move(names), std::move(help), target, least, most);
  option.set = [set = option.set, thousand](const std::string& text) {
    const std::optional<uint64_t> value = parse_with_unit(text, thousand);
    set(value ? std::to_string(*value) : text);
  };
  return option;
}

Option size(std::string names, std::string help, uint64_t& target, uint64_t most) {
  return {std::move(names), "SIZE", std::move(help), [&target, most](const std::string& text) {
            const double value = parse_size(text).value_or(0);
            if (value < 1) {
              throw UsageError("{} is not a size, such as 4096, 64K, 256M or 2G", quote(text));
            }
            target = uint64_t(std::min(value, double(most)));
          }};
}

double parse_real(std::string_view text, double least) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value))
    throw UsageError("{} is not a number", quote(text));
  if (value < least) throw UsageError("{} is less than {}", text, least);
  return value;
}

std::string grouped(uint64_t value) {
  std::string digits = std::to_string(value);
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string counted(uint64_t value, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(value), noun, value == 1 ? "" : "s");
}

std::string percent(uint64_t part, uint64_t whole) {
  return fmt::format("{:.2f}%", 100 * fraction(part, whole));
}

std::string byte_size(double bytes) {
  constexpr const char* kUnits[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < std::size(kUnits); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 99.95 ? 1 : 0, kUnits[unit]);
}

std::string duration(double seconds) {
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  const auto whole = uint64_t(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace tokmill::cmd
