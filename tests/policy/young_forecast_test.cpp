#include "policy/young_forecast.hpp"

#include <gtest/gtest.h>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t heap_size = 1000 * mib;

TEST(YoungForecast, ShrinksByHalvesToTheCacheAndGrowsAtOnce) {
  YoungForecast forecast(80 * mib);
  for (const std::size_t expected : {40, 20, 10, 10}) {
    forecast.note_survival(0, heap_size);
    EXPECT_EQ(forecast.wanted_size(), expected * mib);
  }
  forecast.note_survival(2 * mib, heap_size);
  EXPECT_EQ(forecast.wanted_size(), 256 * mib);
  EXPECT_EQ(forecast.last_survived(), 2 * mib);
  forecast.note_survival(50 * mib, heap_size);
  EXPECT_EQ(forecast.wanted_size(), heap_size);
}

TEST(YoungForecast, GrowsWhenPausesAreLongThoughNothingSurvives) {
  YoungForecast forecast(10 * mib);
  CollectionEvent event;
  event.cause = CollectionCause::allocation_failure;
  event.before.eden.capacity = 8 * mib;
  event.start = 4ms;
  event.pause = 1ms;
  forecast.note_pause(event);
  forecast.note_survival(0, heap_size);
  EXPECT_EQ(forecast.wanted_size(), 64 * mib);
}

TEST(YoungForecast, SurvivalThatPersistsIsWorthMoreMemoryThanABurst) {
  YoungForecast forecast(100 * mib);
  for (const std::size_t survived : {0, 10, 0}) forecast.note_survival(survived * mib, heap_size);
  EXPECT_EQ(forecast.size_worth_memory(), YoungForecast::telling_size);
  for (const std::size_t survived : {50, 0}) forecast.note_survival(survived * mib, heap_size);
  EXPECT_EQ(forecast.size_worth_memory(), 100 * mib);
  for (const std::size_t survived : {50, 20, 0}) forecast.note_survival(survived * mib, heap_size);
  EXPECT_EQ(forecast.size_worth_memory(), 160 * mib);
}

}  // namespace
}  // namespace tenure::internal
