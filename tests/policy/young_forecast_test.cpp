#include "policy/young_forecast.hpp"

#include <gtest/gtest.h>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

// In MiB, in a heap of 1,000.
Survival survival(std::size_t collected, std::size_t survived, std::size_t live) {
  return {collected * mib, survived * mib, live * mib, (1000 - live) * mib};
}

TEST(YoungForecast, ShrinksByHalvesToTheCacheAndGrowsAtOnce) {
  YoungForecast forecast(80 * mib);
  for (const std::size_t expected : {40, 20, 10, 10}) {
    forecast.note_survival(survival(8, 0, 0));
    EXPECT_EQ(forecast.wanted_size(), expected * mib);
  }
  forecast.note_survival(survival(8, 2, 2));
  EXPECT_EQ(forecast.wanted_size(), 256 * mib);
  EXPECT_EQ(forecast.survivors_of(256 * mib), 64 * mib);
  forecast.note_survival(survival(200, 50, 52));
  EXPECT_EQ(forecast.wanted_size(), 1000 * mib);
}

TEST(YoungForecast, GrowsWhenPausesAreLongThoughNothingSurvives) {
  YoungForecast forecast(10 * mib);
  CollectionEvent event;
  event.cause = CollectionCause::allocation_failure;
  event.before.eden.capacity = 8 * mib;
  event.start = 4ms;
  event.pause = 1ms;
  forecast.note_pause(event);
  forecast.note_survival(survival(8, 0, 0));
  EXPECT_EQ(forecast.wanted_size(), 64 * mib);
}

TEST(YoungForecast, OnlySurvivalThatPersistsIsWorthMoreMemory) {
  YoungForecast forecast(100 * mib);
  for (const std::size_t survived : {0, 50, 0}) forecast.note_survival(survival(100, survived, 50));
  EXPECT_EQ(forecast.size_worth_memory(), YoungForecast::telling_size);
  for (const std::size_t survived : {50, 20, 0}) forecast.note_survival(survival(100, survived, 100));
  EXPECT_EQ(forecast.size_worth_memory(), 160 * mib);
}

}  // namespace
}  // namespace tenure::internal
