#include "policy/young_forecast.hpp"

#include <gtest/gtest.h>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t heap_size = 1000 * mib;

TEST(YoungForecast, GrowsAtOnceAndShrinksByHalvesToTheCache) {
  YoungForecast forecast(80 * mib);
  forecast.note_survival(50 * mib, 200 * mib, heap_size);
  EXPECT_EQ(forecast.wanted_size(), heap_size);
  for (const std::size_t expected : {500, 256, 256}) {
    forecast.note_survival(2 * mib, 200 * mib, heap_size);
    EXPECT_EQ(forecast.wanted_size(), expected * mib);
  }
  for (const std::size_t expected : {128, 64, 32, 16, 10, 10}) {
    forecast.note_survival(0, 8 * mib, heap_size);
    EXPECT_EQ(forecast.wanted_size(), expected * mib);
  }
}

TEST(YoungForecast, GrowsWhenPausesAreLongThoughNothingSurvives) {
  YoungForecast forecast(10 * mib);
  CollectionEvent event;
  event.before.eden.capacity = 8 * mib;
  event.pause = 1ms;
  forecast.note_pause(event, 4ms);
  forecast.note_survival(0, 8 * mib, heap_size);
  EXPECT_EQ(forecast.wanted_size(), 64 * mib);
}

TEST(YoungForecast, SurvivalThatPersistsIsWorthMoreMemoryAndABurstIsNot) {
  YoungForecast forecast(100 * mib);
  for (const std::size_t survived : {0, 50, 0}) forecast.note_survival(survived * mib, 100 * mib, heap_size);
  EXPECT_EQ(forecast.size_worth_memory(), YoungForecast::telling_size);
  for (const std::size_t survived : {50, 20, 0}) forecast.note_survival(survived * mib, 100 * mib, heap_size);
  EXPECT_EQ(forecast.size_worth_memory(), 160 * mib);
}

TEST(YoungForecast, ACollectionThatMostSurvivesIsWorthTheWholeHeap) {
  YoungForecast forecast(100 * mib);
  forecast.note_survival(5 * mib, 8 * mib, heap_size);
  EXPECT_EQ(forecast.size_worth_memory(), heap_size);
}

}  // namespace
}  // namespace tenure::internal
