#include "lib/io/remote/retries.hpp"

#include <cmath>
#include <random>
#include <thread>

#include "formats/base/strings.hpp"

namespace tokmill {
namespace {

/// The seconds that a server asks for, by Retry-After or by the hub's `RateLimit: "api";r=0;t=55`.
std::optional<uint64_t> requested_wait(const HttpResponse& response) {
  const std::string limit = replace_all(response.header("ratelimit"), " ", "");
  constexpr std::string_view kNoneLeft = ";r=0;t=";
  if (const size_t at = limit.find(kNoneLeft); at != limit.npos)
    return std::strtoull(&limit[at + kNoneLeft.size()], nullptr, 10) + 1;
  return parse_integer<uint64_t>(response.header("retry-after"));
}

}  // namespace

void check_not_passing(const HttpResponse& response) {
  const long status = response.status;
  const bool is_trouble = status / 100 == 5 && status != 501 && status != 505;
  if (status != 408 && status != 429 && !is_trouble) return;
  PassingError failure("HTTP {}", status);
  failure.wait_seconds = requested_wait(response);
  throw PassingError(failure);
}

bool Retries::wait_after(const PassingError& failure) {
  using Seconds = std::chrono::duration<double>;
  constexpr double kLongestBackoff = 8;
  constexpr double kLongestWait = 600;
  constexpr double kNap = 0.05;
  const bool is_unreachable = dynamic_cast<const UnreachableError*>(&failure) != nullptr;
  const uint64_t most = is_unreachable ? policy_.most_if_unreachable : policy_.most;
  if (done_ >= most || is_stopped()) return false;
  double seconds = std::min(policy_.first_seconds * std::exp2(done_), kLongestBackoff);
  if (failure.wait_seconds) seconds = std::min(double(*failure.wait_seconds), kLongestWait);
  ++done_;
  const Seconds so_far = std::chrono::steady_clock::now() - started_;
  if (policy_.on_wait && (so_far.count() + seconds >= 1 || failure.wait_seconds)) {
    policy_.on_wait(fmt::format("{}; trying again in {:.0f} s ({} of {})", failure.what(), seconds,
                                done_, most));
  }
  if (policy_.has_jitter) seconds *= 1 + 0.25 * std::ldexp(std::random_device()(), -32);
  for (; seconds > 0 && !is_stopped(); seconds -= kNap)
    std::this_thread::sleep_for(Seconds(std::min(seconds, kNap)));
  return !is_stopped();
}

}  // namespace tokmill
