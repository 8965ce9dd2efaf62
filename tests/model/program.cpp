#include "model/program.hpp"

#include <deque>
#include <iostream>
#include <thread>
#include <vector>

#include <tenure/heap.hpp>
#include <tenure/stats.hpp>

#include "model/settler.hpp"
#include "model/turn.hpp"

namespace tenure::model {
namespace {

// The empty islands and commons, and gaps around what stale words on the stack pin.
constexpr std::size_t max_bytes_left = 256 * 1024;

class Program {
 public:
  Program(const Plan& plan, Settler& settler, Random& random)
      : plan_(plan), settler_(settler), random_(random) {
    while (islands_.size() < plan.threads) islands_.emplace_back(plan);
  }

  void run() {
    Root ballast = make_array<Field<Array<char>>>(plan_.ballast_kib);
    for (Field<Array<char>>& kibibyte : *ballast) kibibyte = make_array<char>(1000);
    for (std::size_t round = 0; round < plan_.rounds; ++round) {
      take_turns(round);
      // Without it, the next round inherits garbage in Old, dirty cards and pending cleanup.
      if (!random_.one_in(3)) settle();
    }
    ballast.reset();
    check_all_is_reclaimed();
  }

 private:
  // The main thread lasts, and visits each island in turn. The others are new in every round.
  void take_turns(std::size_t round) {
    const auto turn_at = [&](std::size_t index) {
      return [this, &island = islands_[(round + index) % islands_.size()], seed = random_.next()] {
        Turn(plan_, island, commons_, seed, plan_.fuel).run();
      };
    };
    std::vector<std::thread> threads;
    for (std::size_t index = 1; index < plan_.threads; ++index) threads.emplace_back(turn_at(index));
    turn_at(0)();
    for (std::thread& thread : threads) plan_.block([&] { thread.join(); });
  }

  void settle() { settler_.settle(islands_, random_); }

  void check_all_is_reclaimed() {
    settle();
    commons_.clear();
    // Twice, since finalizers revive some of what is dropped the first time.
    for (int pass = 0; pass < 2; ++pass) {
      for (Island& island : islands_) island.drop_anchors();
      settle();
    }
    for (const Island& island : islands_) island.check_empty();
    commons_.check_empty();
    islands_.clear();
    collect();
    require(stats().used_bytes < max_bytes_left, "bytes are in use after all was dropped",
            stats().used_bytes);
  }

  const Plan& plan_;
  Settler& settler_;
  Random& random_;
  Commons commons_{plan_};
  std::deque<Island> islands_;
};

}  // namespace

void run_program(std::uint64_t seed, bool always_scopes_blocking) {
  Random random(seed);
  const Plan plan(random, always_scopes_blocking);
  std::cout << "seed " << seed << ", threads " << plan.threads
            << (plan.has_root_source ? ", a RootSource" : "") << (plan.calls_safepoint ? ", safepoints" : "")
            << (plan.scopes_blocking ? ", scopes" : "") << ":" << plan.flags << std::endl;

  Settler settler(plan);
  const Heap heap(settler.heap_options());
  Program(plan, settler, random).run();
  const Stats totals = stats();
  std::cout << "  passed: " << totals.young_collections << " young and " << totals.full_collections
            << " full collections (" << totals.concurrent_collections << " concurrent), "
            << totals.promotion_failures << " promotion failures" << std::endl;
}

}  // namespace tenure::model
