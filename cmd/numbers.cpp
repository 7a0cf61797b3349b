#include "cmd/numbers.hpp"

#include <cmath>

#include "formats/base/strings.hpp"

namespace tokmill::cmd {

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

Option size(std::string names, std::string help, uint64_t& target, uint64_t most) {
  return {std::move(names), "SIZE", std::move(help), [&target, most](const std::string& text) {
            double value = 0;
            const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
            std::string unit = ascii_lower(trim(end));
            if (const size_t power = std::string_view("kmgt").find(unit[0]); power != unit.npos) {
              value = std::ldexp(value, 10 * int(power + 1));
              unit.erase(0, unit[1] == 'i' ? 2 : 1);
            }
            if (!(value >= 1) || !(unit.empty() || unit == "b")) {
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
