#include "policy/eden_fit.hpp"

#include <string>

#include <gtest/gtest.h>

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

class EdenFitTest : public testing::Test {
 protected:
  [[nodiscard]] CollectionEvent full_eden() const {
    CollectionEvent event;
    event.before.eden = {fit.largest_eden(), fit.largest_eden()};
    return event;
  }

  void trace(std::chrono::nanoseconds cost, double survival) {
    CollectionEvent event = full_eden();
    event.phases.tracing = cost;
    event.promoted_bytes = static_cast<std::size_t>(survival * static_cast<double>(event.before.eden.used));
    fit.note_traced(event, 10ms, 0.25);
  }

  // T for each trace, and s for each collection without.
  std::string run(int count, double survival) {
    std::string kinds;
    while (count-- > 0) {
      kinds += fit.skips_trace() ? 's' : 'T';
      fit.skips_trace() ? fit.note_skipped(full_eden()) : trace(500us, survival);
    }
    return kinds;
  }

  const Settings settings = resolve({}, "", {.memory = 1024 * mib, .cpus = 1});
  EdenFit fit{PauseGoal(settings)};
};

TEST_F(EdenFitTest, ShrinksWhileCollectionsAreLongAndRecoversFromTheSmallestSize) {
  EXPECT_EQ(fit.largest_eden(), 8 * mib);
  trace(700us, 0);
  EXPECT_EQ(fit.largest_eden(), 7 * mib);
  for (int count = 0; count < 20; ++count) trace(2ms, 0);
  EXPECT_EQ(fit.largest_eden(), 256 * kib);
  for (int count = 0; count < 30; ++count) trace(100us, 0);
  EXPECT_EQ(fit.largest_eden(), 32 * mib);
}

TEST_F(EdenFitTest, SkipsMoreTracesEachTimeThatMuchSurvives) {
  EXPECT_EQ(run(48, 0.9), "TTsTsssTsssssssT" + std::string(15, 's') + "T" + std::string(16, 's'));
  EXPECT_EQ(run(4, 0.1), "TTTT");
}

TEST_F(EdenFitTest, ShrinksWhilePromotingAllIsSlow) {
  ASSERT_EQ(run(8, 0.9), "TTsTsssT");
  const auto skip = [&](std::chrono::nanoseconds cost) {
    CollectionEvent event = full_eden();
    event.phases.sweeping = cost;
    fit.note_skipped(event);
    return fit.largest_eden();
  };
  EXPECT_EQ(skip(1600us), 2 * mib);
  EXPECT_EQ(skip(400us), 2 * mib);
  EXPECT_EQ(skip(100us), 4 * mib);
  EXPECT_EQ(skip(100us), 8 * mib);
  EXPECT_EQ(skip(100us), 8 * mib);
}

TEST_F(EdenFitTest, OneOverrunHalvesEdenAndSkipsNothing) {
  fit.note_overrun(full_eden());
  EXPECT_FALSE(fit.skips_trace());
  EXPECT_EQ(fit.largest_eden(), 4 * mib);
}

TEST_F(EdenFitTest, SparseSurvivorsAreTracedWhateverItCosts) {
  for (int count = 0; count < 10; ++count) {
    trace(20ms, 0.01);
    EXPECT_FALSE(fit.skips_trace());
  }
}

}  // namespace
}  // namespace tenure::internal
