#include "support/concurrent_fixture.hpp"

#include <algorithm>
#include <chrono>
#include <string>

namespace tenure::test {
namespace {

constexpr int living_in_crowd = 600;

}  // namespace

void ConcurrentTest::start_stepped_heap() {
  Options options = Options::parse(
      "-Xmx8m -XX:+VerifyHeap -XX:InitiatingHeapOccupancyPercent=0 -XX:MaxGCPauseMillis=0.001 "
      "-XX:ParallelGCThreads=1 " +
      poisoning);
  options.soft_policy = [this](const SoftPolicyInput&) {
    return keeps_soft ? std::chrono::milliseconds::max() : std::chrono::milliseconds(-1);
  };
  stepped_heap_.emplace(options);
}

bool ConcurrentTest::step() {
  const auto work_done = [](const Stats& totals) { return totals.slices + totals.young_collections; };
  const Stats before = stats();
  // The offer grows until it is taken, however slow the machine is.
  for (std::chrono::nanoseconds time(100); work_done(stats()) == work_done(before); time *= 2) {
    await_cleanup();
    collect_while_idle(time);
  }
  return stats().concurrent_collections == before.concurrent_collections;
}

void ConcurrentTest::finish_collection() {
  const std::size_t before = stats().concurrent_collections;
  while (collect_while_idle(std::chrono::seconds(1))) await_cleanup();
  await_cleanup();
  EXPECT_EQ(stats().concurrent_collections, before + 1);
}

void ConcurrentTest::at_each_step(const std::function<void()>& scenario) {
  has_seen_the_end_ = false;
  for (steps_ = 0; !has_seen_the_end_ && !HasFailure() && !IsSkipped(); ++steps_) {
    SCOPED_TRACE("after " + std::to_string(steps_) + " steps");
    deaths = 0;
    start_stepped_heap();
    scenario();
    end_stepped_heap();
  }
}

void ConcurrentTest::advance() {
  for (int count = 0; count < steps_ && !has_seen_the_end_; ++count) has_seen_the_end_ = !step();
  await_cleanup();
}

// ---- Crowd ----

struct Crowd::Member : Mortal, Finalizable {
  explicit Member(Counts& counts) : Mortal(counts.destroyed), counts(&counts) {}

  void finalize() const { ++counts->finalized; }

  Counts* counts;
};

// Half of the dying are finalizable, and the others have a phantom reference.
Crowd::Crowd(Counts& counts)
    : counts_(counts), living_(make_list(living_in_crowd)), phantoms_(make_array<Field<Phantom>>(dying / 2)) {
  counts.finalized = counts.destroyed = 0;
  for (Field<Phantom>& phantom : *phantoms_) {
    dying_.emplace_back(make<Member>(counts));
    phantom = make<Phantom>(dying_.emplace_back(make<Mortal>(counts.destroyed)), queue_);
  }
  weak_.assign(dying_.begin(), dying_.end());
}

void Crowd::grow_old_and_thin_out() {
  collect();
  EXPECT_EQ(generation_of(living_.get()), Generation::old);
  dying_.clear();
}

void Crowd::expect_finalized() const {
  EXPECT_TRUE(is_intact_list(living_.get(), living_in_crowd));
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
