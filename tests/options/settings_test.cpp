#include "options/settings.hpp"
#include "heap/address.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>

namespace tenure::internal {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr std::size_t largest_heap_of_build = has_narrow_fields ? 14 * gib : 1024 * gib;

Settings settings_for(std::string_view flags, std::string_view environment = "") {
  return resolve(Options::parse(flags), environment, {.memory = 4 * gib, .cpus = 4});
}

Settings settings_on(const os::Limits& machine) { return resolve({}, "", machine); }

void expect_consistent_sizes(const Settings& settings) {
  EXPECT_LE(settings.initial_heap, settings.max_heap);
  EXPECT_LE(settings.initial_young, settings.max_young);
  EXPECT_GE(settings.initial_young, 192 * kib);
  EXPECT_LT(settings.initial_young, settings.initial_heap);
  EXPECT_LE(settings.initial_heap - settings.initial_young, settings.max_heap - settings.max_young);
  EXPECT_EQ((settings.initial_heap | settings.max_heap) % (2 * mib), 0U);
  EXPECT_EQ((settings.initial_young | settings.max_young) % (64 * kib), 0U);
}

TEST(ResolveSettings, TheDefaultMaximumFollowsRam) {
  EXPECT_EQ(settings_on({.memory = 128 * mib}).max_heap, 64 * mib);
  EXPECT_EQ(settings_on({.memory = 256 * mib}).max_heap, 126 * mib);
  EXPECT_EQ(settings_on({.memory = 400 * mib}).max_heap, 126 * mib);
  EXPECT_EQ(settings_on({.memory = 512 * mib}).max_heap, 128 * mib);
  EXPECT_EQ(settings_on({.memory = 4 * gib}).max_heap, gib);
  EXPECT_EQ(settings_on({.memory = 8192 * gib}).max_heap, largest_heap_of_build);
  EXPECT_EQ(settings_for("-XX:MaxRAM=1g -XX:MaxRAMPercentage=75").max_heap, 768 * mib);
  EXPECT_EQ(settings_for("-XX:MaxRAM=100m -XX:MinRAMPercentage=10").max_heap, 10 * mib);
}

TEST(ResolveSettings, TheDefaultInitialSizeFollowsRamOnceAnySizeIsGiven) {
  EXPECT_EQ(settings_on({.memory = 4 * gib}).initial_heap, 8 * mib);
  EXPECT_EQ(resolve(Options::parse("-Xmx1g"), "", {.memory = 4 * gib}).initial_heap, 64 * mib);
  EXPECT_EQ(settings_for("-XX:MaxRAM=4g").initial_heap, 64 * mib);
  EXPECT_EQ(settings_for("-XX:MaxRAM=128m").initial_heap, 8 * mib);
  EXPECT_EQ(settings_for("-Xmx10m").initial_heap, 10 * mib);
  EXPECT_FALSE(settings_for("-Xmx10m").initial_heap_is_explicit);
  EXPECT_TRUE(settings_for("-Xms10m").initial_heap_is_explicit);
}

TEST(ResolveSettings, OnlyTheDefaultMaximumYieldsToTheAddressSpaceLimit) {
  const os::Limits machine{.memory = 4 * gib, .address_space = 512 * mib};
  EXPECT_EQ(settings_on(machine).max_heap, 84 * mib);
  EXPECT_EQ(resolve({.max_heap_size = 200 * mib}, "", machine).max_heap, 200 * mib);
}

TEST(ResolveSettings, DefaultsMakeRoomForWhatWasGiven) {
  EXPECT_EQ(settings_for("-Xms2g").max_heap, 2 * gib);
  EXPECT_EQ(settings_for("-Xmn100m").initial_young, 100 * mib);
  EXPECT_THAT(settings_for("-Xmn100m").warnings, IsEmpty());
}

TEST(ResolveSettings, TheYoungGenerationIsAThird) {
  const Settings settings = settings_for("-Xms12m -Xmx64m");
  EXPECT_EQ(settings.max_young, (17472 + 2 * 2176) * kib);
  EXPECT_EQ(settings.initial_young, 4 * mib);
  EXPECT_EQ(settings.survivor_ratio, 8U);
  EXPECT_FALSE(settings.young_is_fixed);
  EXPECT_FALSE(settings.survivor_is_fixed);
}

TEST(ResolveSettings, FlagsFixTheGenerations) {
  EXPECT_EQ(settings_for("-Xmx64m -XX:NewRatio=3").max_young, 16 * mib);
  EXPECT_EQ(settings_for("-Xmx64m -Xmn10m -XX:NewRatio=3").max_young, 10 * mib);
  for (const char* flag : {"-Xmn1m", "-XX:NewSize=1m", "-XX:MaxNewSize=1m", "-XX:NewRatio=2"}) {
    EXPECT_TRUE(settings_for(flag).young_is_fixed) << flag;
  }
  EXPECT_TRUE(settings_for("-XX:SurvivorRatio=8").survivor_is_fixed);
  EXPECT_EQ(settings_for("-XX:+AlwaysTenure -XX:MaxTenuringThreshold=7").max_tenuring_threshold, 0U);
}

TEST(ResolveSettings, SizesAreRoundedAndCutDown) {
  EXPECT_EQ(settings_for("-Xmx3m").max_heap, 4 * mib);
  const Settings settings = settings_for("-Xmx10m -Xmn20m");
  EXPECT_EQ(settings.max_young, 10176 * kib);
  EXPECT_THAT(settings.warnings, ElementsAre(HasSubstr("A new max generation size of 10176k will be used")));
  EXPECT_THAT(settings_for("-Xms10m -Xmn20m").warnings, ElementsAre(StartsWith("NewSize was set larger")));
  EXPECT_THAT(settings_for("-XX:NewSize=2m -XX:MaxNewSize=1m").warnings,
              ElementsAre(StartsWith("NewSize (2048k) is greater than the MaxNewSize (1024k)")));
}

TEST(ResolveSettings, EveryMixOfSizesIsConsistent) {
  for (const std::string max : {"", "-Xmx2m ", "-Xmx31m ", "-Xmx1t "}) {
    for (const char* initial : {"", "-Xms0", "-Xms30m", has_narrow_fields ? "-Xms14g" : "-Xms1t"}) {
      for (const char* young : {"", "-Xmn1", "-Xmn29m", "-Xmn1t", "-XX:NewSize=9m", "-XX:MaxNewSize=25m",
                                "-XX:NewSize=1m -XX:MaxNewSize=29m", "-XX:NewRatio=1000000"}) {
        SCOPED_TRACE(max + young + " " + initial);
        expect_consistent_sizes(settings_for(max + young, initial));
      }
    }
  }
}

TEST(ResolveSettings, BeyondTheReachOfFieldsAMaximumIsLoweredAndAnInitialSizeRefused) {
  EXPECT_THAT(settings_for("-Xms14g -Xmx14g").warnings, IsEmpty());
  const Settings settings = settings_for("-Xmx15g");
  if (!has_narrow_fields) {
    EXPECT_EQ(settings.max_heap, 15 * gib);
    return;
  }
  const auto names_the_cure = HasSubstr("TENURE_WIDE_FIELDS");
  EXPECT_EQ(settings.max_heap, 14 * gib);
  EXPECT_THAT(settings.warnings, ElementsAre(names_the_cure));
  EXPECT_THAT([] { settings_for("-Xms15g"); }, ThrowsMessage<std::invalid_argument>(names_the_cure));
}

TEST(ResolveSettings, WorkersAreFiveEighthsOfTheCpusPastEight) {
  EXPECT_EQ(settings_on({.cpus = 1}).workers, 1U);
  EXPECT_EQ(settings_on({.cpus = 8}).workers, 8U);
  EXPECT_EQ(settings_on({.cpus = 64}).workers, 43U);
  EXPECT_EQ(settings_for("-XX:ParallelGCThreads=6").workers, 6U);
}

TEST(ResolveSettings, TheEnvironmentWins) {
  const Settings settings = settings_for("-Xmx64m -XX:+VerifyHeap -Xlog:gc", "-Xmx32m\n-Xlog:gc*:stderr");
  EXPECT_EQ(settings.max_heap, 32 * mib);
  EXPECT_TRUE(settings.options.verify_heap);
  EXPECT_THAT(settings.options.log, ElementsAre("gc", "gc*:stderr"));
}

TEST(ResolveSettings, TheEnvironmentWinsOverSizesThatContradictIt) {
  EXPECT_EQ(settings_for("-Xms64m -Xmx64m", "-Xmx16m").initial_heap, 16 * mib);
  EXPECT_EQ(settings_for("-Xms64m -Xmx64m", "-Xms128m").max_heap, 128 * mib);
  EXPECT_EQ(settings_for("-Xmn10m", "-XX:MaxNewSize=4m").max_young, 4 * mib);
  EXPECT_EQ(settings_for("-Xmx64m -Xmn10m", "-XX:NewRatio=1").max_young, 32 * mib);
  EXPECT_EQ(settings_for("-XX:MaxHeapFreeRatio=90", "-XX:MinHeapFreeRatio=80").options.min_heap_free_ratio,
            80U);
}

TEST(ResolveSettings, ErrorsSayWhereTheValueCameFrom) {
  EXPECT_THAT([] { settings_for("", "-Xmx1.5g"); },
              ThrowsMessage<std::invalid_argument>(StartsWith("TENURE_OPTIONS: Invalid maximum heap size")));
  EXPECT_THAT([] { settings_for("", "-Xms8m -Xmx4m"); },
              ThrowsMessage<std::invalid_argument>(StartsWith("TENURE_OPTIONS: Initial heap size")));
  EXPECT_THAT([] { resolve({.suspend_signal = -1}, "-Xmx8m", {}); },
              ThrowsMessage<std::invalid_argument>(StartsWith("SuspendSignal must be between 0 and")));
}

TEST(ResolveSettings, ReadsTheProcessEnvironment) {
  setenv("TENURE_OPTIONS", "-Xmx6m", 1);
  const Settings settings = resolve({.max_heap_size = gib});
  unsetenv("TENURE_OPTIONS");
  EXPECT_EQ(settings.max_heap, 6 * mib);
}

}  // namespace
}  // namespace tenure::internal
