#include "support/concurrent_fixture.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

namespace tenure::test {

void ConcurrentTest::start_stepped_heap(bool is_checked) {
  Options options = Options::parse(
      "-Xmx8m -XX:InitiatingHeapOccupancyPercent=0 -XX:MaxGCPauseMillis=0.001 -XX:ParallelGCThreads=1 " +
      (is_checked ? "-XX:+VerifyHeap " + poisoning : ""));
  options.soft_policy = [this](const SoftPolicyInput&) {
    return keeps_soft ? std::chrono::milliseconds::max() : std::chrono::milliseconds(-1);
  };
  no_unasked_pauses_.emplace("none", [](Tracer&) {});
  stepped_heap_.emplace(options);
}

bool ConcurrentTest::step() {
  const auto work_done = [](const Stats& totals) { return totals.slices + totals.young_collections; };
  const Stats before = stats();
  // The offer grows until it is taken, however slow the machine is.
  for (std::chrono::nanoseconds time(100); work_done(stats()) == work_done(before); time *= 2)
    collect_while_idle(time);
  return stats().concurrent_collections == before.concurrent_collections;
}

void ConcurrentTest::finish_collection() {
  const std::size_t before = stats().concurrent_collections;
  while (stats().concurrent_collections == before) collect_while_idle(std::chrono::seconds(1));
  await_cleanup();
}

void ConcurrentTest::at_each_step(const std::function<void()>& scenario) {
  has_seen_the_end_ = false;
  for (steps_ = 0; !has_seen_the_end_ && !HasFailure() && !IsSkipped(); ++steps_) {
    SCOPED_TRACE("after " + std::to_string(steps_) + " steps");
    deaths = 0;
    start_stepped_heap(steps_ % 4 == 0);  // verifying and poisoning take most of the time
    scenario();
    end_stepped_heap();
  }
}

void ConcurrentTest::advance() {
  for (int count = 0; count < steps_ && !has_seen_the_end_; ++count) has_seen_the_end_ = !step();
}

// ---- Detour ----

// The marker follows a list of small objects to its end in one step.
struct Detour::Hop {
  static constexpr int per_step = 128;

  Field<Hop> next;
  Field<void> destination;
  std::array<char, 240> gap{};
  TENURE_FIELDS(next, destination)
};

Detour::Detour(const Root<void>& destination, int steps) : first_(make<Hop>(nullptr, destination.get())) {
  for (int count = 0; count < steps * Hop::per_step; ++count) first_ = make<Hop>(first_.get());
}

void* Detour::destination() const {
  const Hop* hop = first_.get();
  while (hop->next) hop = hop->next.get();
  return hop->destination.get();
}

// ---- Crowd ----

// Each takes a pause to clear. They are found last, and so are cleared before a test's own weak pointers.
struct Crowd::Onlooker {
  WeakField<Mortal> weak;
  Field<Onlooker> next;
  std::array<char, 32 * kib> gap{};
  TENURE_FIELDS(weak, next)
};

struct Crowd::Member : Mortal, Finalizable {
  explicit Member(Counts& counts) : Mortal(counts.destroyed), counts(&counts) {}

  void finalize() const { ++counts->finalized; }

  Counts* counts;
};

// Half of the dying are finalizable, and the others have a phantom reference.
Crowd::Crowd(Counts& counts) : counts_(counts), phantoms_(make_array<Field<Phantom>>(dying / 2)) {
  counts.finalized = counts.destroyed = 0;
  for (Field<Phantom>& phantom : *phantoms_) {
    dying_.emplace_back(make<Member>(counts));
    phantom = make<Phantom>(dying_.emplace_back(make<Mortal>(counts.destroyed)), queue_);
  }
  weak_.assign(dying_.begin(), dying_.end());

  Root<Onlooker> onlookers;
  for (int count = 0; count < 3; ++count) onlookers = make<Onlooker>(dying_.back().get(), onlookers.get());
  to_onlookers_.emplace(onlookers.get(), 4);
}

void Crowd::grow_old_and_thin_out() {
  collect();
  EXPECT_EQ(generation_of(living_.get()), Generation::old);
  dying_.clear();
}

void Crowd::expect_finalized() const {
  EXPECT_TRUE(is_intact_list(living_.get(), 10));
  EXPECT_TRUE(std::ranges::all_of(weak_, &WeakRoot<Mortal>::expired));
  EXPECT_TRUE(std::ranges::all_of(*phantoms_, [](const auto& phantom) { return phantom->is_enqueued(); }));
  EXPECT_EQ(counts_.finalized, dying / 2);
  EXPECT_GE(counts_.destroyed, dying / 2);
}

void Crowd::expect_gone() const {
  expect_finalized();
  EXPECT_EQ(counts_.destroyed, dying);
}

}  // namespace tenure::test
