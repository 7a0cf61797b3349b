#include "lib/io/turns.hpp"

#include <numeric>
#include <thread>

#include "formats/base/error.hpp"
#include "tests/support/catch.hpp"

using namespace tokmill;

namespace {

constexpr size_t kTasks = 3000;

/// Every third task passes without its turn. Those from `first_failing` on fail.
void run_tasks(unsigned threads, size_t first_failing, std::vector<size_t>& in_turn) {
  size_t next = 0;
  take_turns(threads, [&](Seat& seat) {
    size_t own = 0;
    const auto deal = [&] {
      own = next++;
      return own < kTasks;
    };
    while (seat.take(deal)) {
      if (own % 7 == 0) std::this_thread::yield();
      if (own >= first_failing) throw Error("task {}", own);
      if (own % 3 == 0) continue;
      seat.wait();
      in_turn.push_back(own);
    }
  });
}

}  // namespace

TEST_CASE("turns come in order, and the earliest failure is thrown", "[io]") {
  const unsigned threads = GENERATE(1U, 2U, 256U);
  const size_t first_failing = GENERATE(size_t{0}, size_t{700}, kTasks + 0);
  std::vector<size_t> in_turn;
  if (first_failing < kTasks) {
    CHECK_THROWS_WITH(run_tasks(threads, first_failing, in_turn),
                      fmt::format("task {}", first_failing));
  } else {
    run_tasks(threads, first_failing, in_turn);
  }
  std::vector<size_t> expected(first_failing);
  std::iota(expected.begin(), expected.end(), 0);
  std::erase_if(expected, [](size_t task) { return task % 3 == 0; });
  CHECK(in_turn == expected);
}
