#include "model/plan.hpp"

#include <algorithm>
#include <array>

namespace tenure::model {
namespace {

// A tiny goal spreads each stage over many pauses, and has all of the young generation promoted unless a
// flag forbids that. With the tiniest there are too many pauses to verify the heap in each.
std::string concurrent_flags(Random& random, bool verifies) {
  const char* const tiny = verifies ? "0.05" : "0.001";
  const std::array goals{tiny, tiny, tiny, verifies ? tiny : "0.02", "0.1", "1"};
  std::string flags = " -XX:InitiatingHeapOccupancyPercent=" + std::to_string(random.one_of({0, 0, 0, 0, 5}));
  flags.append(" -XX:MaxGCPauseMillis=").append(goals[random.below(goals.size())]);
  // With no thread to mark in the background, more steps come in the middle of marking.
  if (random.one_in(3)) flags += " -XX:ParallelGCThreads=1";
  return flags;
}

}  // namespace

Plan::Plan(Random& random, bool always_scopes_blocking)
    : threads(random.one_of({1, 1, 2, 2, 3, 4, 6, 8})),
      rounds(random.between(2, 5)),
      scopes_blocking(random.one_in(8) || always_scopes_blocking) {
  const auto add = [&](const char* flag, std::size_t value, const char* unit = "") {
    flags.append(" ").append(flag).append(std::to_string(value)).append(unit);
  };
  const auto sometimes = [&](std::size_t odds, const char* flag, std::initializer_list<std::size_t> values) {
    if (random.one_in(odds)) add(flag, random.one_of(values));
  };
  std::size_t total_fuel = random.one_of({30'000, 100'000, 300'000});

  if (random.one_in(8)) {
    // Eden, of 40 MiB, fills early in the program, and nearly all of it survives.
    flags = " -Xms150m -Xmx150m";
    ballast_kib = 40 * 1024 - random.one_of({400, 1000, 3000});
  } else if (!random.one_in(4)) {
    const std::size_t heap_mib = random.one_of({2, 2, 4, 6, 8, 16, 32, 64});
    add("-Xmx", heap_mib, "m");
    if (random.one_in(3)) add("-Xms", random.one_of({2, heap_mib}), "m");
    // The largest leaves Old so little that promotions fail.
    if (random.one_in(2)) add("-Xmn", heap_mib * random.one_of({96, 128, 256, 512, 896}), "k");
    sometimes(4, "-XX:SurvivorRatio=", {1, 3, 100});
    sometimes(2, "-XX:MaxTenuringThreshold=", {0, 1, 2, 3, 16});
    sometimes(8, "-XX:PretenureSizeThreshold=", {48, 80, 1000});
    sometimes(4, "-XX:SoftRefLRUPolicyMSPerMB=", {0, 1});
    add("-XX:ParallelGCThreads=", random.one_of({1, 2, 3, 4, 8}));
    if (random.one_in(8)) flags += " -XX:-HandlePromotionFailure";
    if (random.one_in(5)) {
      add("-XX:SuspendSignal=", 0);
      scopes_blocking = true;
      calls_safepoint = true;
    }
    if (random.one_in(3)) {
      flags += " -XX:+VerifyHeap";
      total_fuel /= 3;
    }
    if (random.one_in(6)) {
      const std::size_t interval = random.one_of({1, 7, 50, 1000});
      add("-XX:StressInterval=", interval);
      total_fuel = std::min(total_fuel, 500 + interval * 150);
    }
  }
  if (!random.one_in(4)) {
    flags += concurrent_flags(random, flags.find("+VerifyHeap") != std::string::npos);
    requests_full = random.one_in(3);
  }
  fuel = total_fuel / threads / rounds;

  // While a root callback is registered, threads stop only where they are known to hold no ownerless pointer.
  has_root_source = random.one_in(4);
  calls_safepoint |= has_root_source;
  lists_roots = random.one_in(3);
}

}  // namespace tenure::model
