#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <tenure/options.hpp>

namespace tenure {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::size_t mib = 1 << 20;

std::string error_in(const std::string& flags) {
  try {
    Options::parse(flags);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ParseOptions, EachSizeFlagSetsItsOwnMember) {
  const Options options = Options::parse(
      "-XX:InitialHeapSize=3m -XX:MaxHeapSize=4m -XX:MaxRAM=5 -XX:NewSize=6 -XX:MaxNewSize=7 "
      "-XX:PretenureSizeThreshold=8 -XX:MinHeapDeltaBytes=9 -XX:MaxDirectMemorySize=0 -XX:StressInterval=11");
  EXPECT_EQ(options.initial_heap_size, 3 * mib);
  EXPECT_EQ(options.max_heap_size, 4 * mib);
  EXPECT_EQ(options.max_ram, 5U);
  EXPECT_EQ(options.new_size, 6U);
  EXPECT_EQ(options.max_new_size, 7U);
  EXPECT_EQ(options.pretenure_size_threshold, 8U);
  EXPECT_EQ(options.min_heap_delta_bytes, 9U);
  EXPECT_EQ(options.max_direct_memory_size, 0U);
  EXPECT_EQ(options.stress_interval, 11U);
}

TEST(ParseOptions, EachNumberFlagSetsItsOwnMember) {
  const Options options = Options::parse(
      "-XX:NewRatio=1 -XX:SurvivorRatio=2 -XX:MaxTenuringThreshold=16 -XX:TargetSurvivorRatio=4 "
      "-XX:MinHeapFreeRatio=5 -XX:MaxHeapFreeRatio=6 -XX:GCTimeLimit=7 -XX:GCHeapFreeLimit=8 "
      "-XX:SoftRefLRUPolicyMSPerMB=9 -XX:ParallelGCThreads=10 -XX:SuspendSignal=12 "
      "-XX:InitialRAMPercentage=0.5 -XX:MaxRAMPercentage=75.0 -XX:MinRAMPercentage=100");
  EXPECT_EQ(options.new_ratio, 1U);
  EXPECT_EQ(options.survivor_ratio, 2U);
  EXPECT_EQ(options.max_tenuring_threshold, 16U);
  EXPECT_EQ(options.target_survivor_ratio, 4U);
  EXPECT_EQ(options.min_heap_free_ratio, 5U);
  EXPECT_EQ(options.max_heap_free_ratio, 6U);
  EXPECT_EQ(options.gc_time_limit, 7U);
  EXPECT_EQ(options.gc_heap_free_limit, 8U);
  EXPECT_EQ(options.soft_ref_lru_policy_ms_per_mb, 9U);
  EXPECT_EQ(options.parallel_gc_threads, 10U);
  EXPECT_EQ(options.suspend_signal, 12);
  EXPECT_EQ(options.initial_ram_percentage, 0.5);
  EXPECT_EQ(options.max_ram_percentage, 75);
  EXPECT_EQ(options.min_ram_percentage, 100);
}

TEST(ParseOptions, EachSwitchSetsItsOwnMember) {
  EXPECT_TRUE(Options::parse("-XX:+AlwaysTenure").always_tenure);
  EXPECT_TRUE(Options::parse("-XX:+DisableExplicitGC").disable_explicit_gc);
  EXPECT_TRUE(Options::parse("-XX:+VerifyHeap").verify_heap);
  EXPECT_FALSE(Options::parse("-XX:-HandlePromotionFailure").handle_promotion_failure);
  EXPECT_FALSE(Options::parse("-XX:-ShrinkHeapInSteps").shrink_heap_in_steps);
  EXPECT_FALSE(Options::parse("-XX:-UseGCOverheadLimit").use_gc_overhead_limit);
}

TEST(ParseOptions, ShorthandsAndTheLastOccurrenceWins) {
  const Options options =
      Options::parse("-Xms8m -Xmx1m -XX:MaxHeapSize=1g -Xmx64m -Xmn4m -XX:+VerifyHeap -XX:-VerifyHeap");
  EXPECT_EQ(options.initial_heap_size, 8 * mib);
  EXPECT_EQ(options.max_heap_size, 64 * mib);
  EXPECT_EQ(options.new_size, 4 * mib);
  EXPECT_EQ(options.max_new_size, 4 * mib);
  EXPECT_FALSE(options.verify_heap);
}

TEST(ParseOptions, AnyWhitespaceSeparatesFlagsExceptInQuotes) {
  EXPECT_EQ(Options::parse(" \r\n\t").max_heap_size, std::nullopt);
  EXPECT_THAT(Options::parse("\n  -Xlog\r\n\t-Xlog:gc:file=\"my gc.log\" \r\n").log,
              ElementsAre("all", "gc:file=\"my gc.log\""));
  EXPECT_EQ(error_in("-Xmx8m -Xlog:gc:\"open"), "Missing closing quote in '-Xlog:gc:\"open'");
}

TEST(ParseOptions, TheHeapDumpPathMayBeQuoted) {
  EXPECT_EQ(Options::parse("-XX:HeapDumpPath=a=b/%p.hprof").heap_dump_path, "a=b/%p.hprof");
  EXPECT_EQ(Options::parse("-XX:HeapDumpPath=\"my dumps\"").heap_dump_path, "my dumps");
}

TEST(ParseOptions, FlagsFromAFileSavedOnWindowsReadTheSame) {
  const Options options = Options::parse("\xef\xbb\xbf-Xmx64m\r\n-Xlog:gc\r\n");
  EXPECT_EQ(options.max_heap_size, 64 << 20);
  EXPECT_THAT(options.log, ElementsAre("gc"));
}

TEST(ParseOptions, FlagsHaveALimitOnTheirLength) {
  const std::string longest = std::string((128 << 10) - 7, ' ') + "-Xmx64m";
  EXPECT_EQ(Options::parse(longest).max_heap_size, 64 << 20);
  EXPECT_EQ(error_in(longest + ' '), "The flags are longer than 128k bytes");
}

TEST(ParseOptions, SizesTakeUnitsAndRefuseNonsense) {
  for (const std::string size : {"1073741824", "1048576k", "1024M", "1g", "1G", "0x40000000", "0X400m"}) {
    EXPECT_EQ(Options::parse("-Xmx" + size).max_heap_size, 1024 * mib) << size;
  }
  EXPECT_EQ(Options::parse("-Xmx1t").max_heap_size, mib * mib);
  for (const std::string size :
       {"1.5g", "64mb", "", "m", "0x", "-1", "+8m", "=8m", "16777216t", "18446744073709551616"}) {
    EXPECT_THAT(error_in("-Xmx" + size), StartsWith("Invalid maximum heap size: -Xmx" + size + " ("));
  }
  EXPECT_THAT(error_in("-Xmsx"), StartsWith("Invalid initial heap size: -Xmsx"));
  EXPECT_THAT(error_in("-Xmnx"), StartsWith("Invalid initial young generation size: -Xmnx"));
}

TEST(ParseOptions, ContradictoryHeapBoundsAreRefused) {
  EXPECT_EQ(error_in("-Xmx2m"), "accepted");
  EXPECT_EQ(error_in("-Xmx1m"), "MaxHeapSize (-Xmx) must be between 2m and 1t, not 1m");
  EXPECT_EQ(error_in("-Xmx1025g"), "MaxHeapSize (-Xmx) must be between 2m and 1t, not 1025g");
  EXPECT_THAT(error_in("-Xms20m -Xmx10m"),
              HasSubstr("larger value than the maximum heap size: -Xms20m -Xmx10m"));
}

TEST(ParseOptions, AValueOutsideItsRangeIsRefused) {
  EXPECT_THAT(error_in("-XX:NewRatio=0"), StartsWith("NewRatio must be between 1 and"));
  EXPECT_THAT(error_in("-XX:SurvivorRatio=0"), StartsWith("SurvivorRatio must be between 1 and"));
  EXPECT_EQ(error_in("-XX:MaxTenuringThreshold=17"), "MaxTenuringThreshold must be between 0 and 16, not 17");
  EXPECT_EQ(error_in("-XX:TargetSurvivorRatio=101"),
            "TargetSurvivorRatio must be between 0 and 100, not 101");
  EXPECT_EQ(error_in("-XX:MaxRAMPercentage=nan"), "MaxRAMPercentage must be between 0 and 100, not nan");
  EXPECT_EQ(error_in("-XX:MinHeapFreeRatio=80"),
            "MinHeapFreeRatio (80) must be less than or equal to MaxHeapFreeRatio (70)");
  EXPECT_THAT(error_in("-XX:NewRatio=4294967298"), HasSubstr("expected a smaller number"));
}

TEST(ParseOptions, ThePauseGoalMayBeAFraction) {
  EXPECT_EQ(Options::parse("").max_gc_pause_millis, 1);
  EXPECT_EQ(Options::parse("-XX:MaxGCPauseMillis=0.25").max_gc_pause_millis, 0.25);
  EXPECT_EQ(Options::parse("-XX:MaxGCPauseMillis=3600000").max_gc_pause_millis, 3'600'000);
  for (const std::string goal : {"-1", "3600001", "inf", "nan"}) {
    EXPECT_EQ(error_in("-XX:MaxGCPauseMillis=" + goal),
              "MaxGCPauseMillis must be between 0 and 3600000, not " + goal);
  }
  for (const std::string goal : {"", "1ms", "0,5"})
    EXPECT_THAT(error_in("-XX:MaxGCPauseMillis=" + goal), HasSubstr("expected a number"));
}

TEST(ParseOptions, TheInitiatingOccupancyIsAWholePercentage) {
  const std::string flag = "-XX:InitiatingHeapOccupancyPercent=";
  EXPECT_EQ(Options::parse("").initiating_heap_occupancy_percent, std::nullopt);
  for (const unsigned percent : {0U, 45U, 100U})
    EXPECT_EQ(Options::parse(flag + std::to_string(percent)).initiating_heap_occupancy_percent, percent);
  EXPECT_EQ(error_in(flag + "101"), "InitiatingHeapOccupancyPercent must be between 0 and 100, not 101");
  for (const std::string percent : {"", "-1", "45.5", "45%"})
    EXPECT_THAT(error_in(flag + percent), StartsWith("Improperly specified VM option"));
}

TEST(ParseOptions, TheWrongFormIsToldTheRightOne) {
  EXPECT_EQ(error_in("-XX:VerifyHeap=true"),
            "Missing +/- setting for VM option 'VerifyHeap=true': write -XX:+VerifyHeap or -XX:-VerifyHeap");
  EXPECT_THAT(error_in("-XX:+VerifyHeap=true"), HasSubstr("write -XX:+VerifyHeap or"));
  EXPECT_EQ(error_in("-XX:+NewRatio"),
            "Unexpected +/- setting in VM option '+NewRatio': write -XX:NewRatio=<value>");
  EXPECT_THAT(error_in("-XX:NewRatio"), HasSubstr("write -XX:NewRatio=<value>"));
  EXPECT_THAT(error_in("-XX:NewRatio=two"), StartsWith("Improperly specified VM option 'NewRatio=two'"));
  EXPECT_THAT(error_in("-XX:MaxRAMPercentage=50%"), HasSubstr("expected a number"));
}

TEST(ParseOptions, AnUnknownFlagGetsTheNearestKnownOne) {
  EXPECT_EQ(error_in("-XX:NewRatoi=2"), "Unrecognized VM option 'NewRatoi=2'. Did you mean '-XX:NewRatio'?");
  EXPECT_THAT(error_in("-XX:+verifyheap"), HasSubstr("Did you mean '-XX:+VerifyHeap'?"));
  EXPECT_THAT(error_in("MaxHeapSize=1g"), HasSubstr("Did you mean '-XX:MaxHeapSize'?"));
  EXPECT_EQ(error_in("-xmx64m"), "Unrecognized option '-xmx64m'. Did you mean '-Xmx'?");
  EXPECT_EQ(error_in("-XX:+PrintCompilation"), "Unrecognized VM option '+PrintCompilation'");
  EXPECT_THAT(error_in("-XX:"), StartsWith("Unrecognized VM option ''"));
}

TEST(ParseOptions, ACollectorsNameChoosesThePauseGoalUnlessThatIsGiven) {
  EXPECT_EQ(Options::parse("-XX:+UseParallelGC").max_gc_pause_millis, 200);
  EXPECT_EQ(Options::parse("-XX:+UseParallelGC").parallel_gc_threads, std::nullopt);
  EXPECT_EQ(Options::parse("-XX:+UseSerialGC").parallel_gc_threads, 1U);
  EXPECT_EQ(Options::parse("-XX:MaxGCPauseMillis=5 -XX:+UseSerialGC").max_gc_pause_millis, 5);
  for (const std::string flags :
       {"-XX:+UseG1GC", "-XX:+UseZGC -XX:+ZGenerational", "-XX:+UseShenandoahGC",
        "-XX:+UseConcMarkSweepGC -XX:+UseParNewGC", "-XX:+UseSerialGC -XX:-UseSerialGC"})
    EXPECT_EQ(Options::parse(flags).max_gc_pause_millis, 1) << flags;
}

TEST(ParseOptions, Java8sLogFlagsAddUpToOneLog) {
  EXPECT_THAT(Options::parse("-verbose:gc").log, ElementsAre("gc:stdout::"));
  EXPECT_THAT(Options::parse("-Xloggc:c:gc.log -verbose:gc").log, ElementsAre("gc,gc:file=\"c:gc.log\"::"));
  EXPECT_THAT(
      Options::parse("-XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:\"my gc.log\" "
                     "-XX:+PrintTenuringDistribution -XX:+UseGCLogFileRotation -XX:GCLogFileSize=2M")
          .log,
      ElementsAre("gc,gc*,gc+age=trace:file=\"my gc.log\":time,uptime,level,tags:filecount=5,filesize=2M"));
  EXPECT_THAT(Options::parse("-XX:+PrintGC -XX:-PrintGC -XX:+PrintGCTimeStamps").log, ElementsAre());
  EXPECT_THAT(error_in("-Xloggc:"), HasSubstr("the file name is empty"));
}

TEST(ParseOptions, ACommandLineFromAJvmIsAccepted) {
  const Options options = Options::parse(
      "-server -Xms1g -Xmx2g -Xss512k -XX:+UnlockExperimentalVMOptions -XX:+UseG1GC -XX:G1HeapRegionSize=16M "
      "-XX:+ParallelRefProcEnabled -XX:+AlwaysPreTouch -XX:MaxMetaspaceSize=256m -Xlog:async "
      "-Xlog:GC*=INFO,safepoint,gc+humongous=Debug:file=GC-%hn.log:Time,TAGS");
  EXPECT_EQ(options.max_heap_size, 2048 * mib);
  EXPECT_TRUE(options.always_pre_touch);
  EXPECT_THAT(options.log, ElementsAre("GC*=INFO,safepoint,gc+humongous=Debug:file=GC-%hn.log:Time,TAGS"));
  // To ignore this one would be to promise what does not happen.
  EXPECT_THAT(error_in("-XX:+ExitOnOutOfMemoryError"), StartsWith("Unrecognized"));
}

TEST(ParseOptions, ControlCharactersAreNotEchoed) {
  EXPECT_EQ(error_in("\x1b[2Jhello"), "Unrecognized option '\\x1b[2Jhello'");
  EXPECT_THAT(error_in(std::string("-Xmx8\0m", 7)), HasSubstr("-Xmx8\\x00m"));
}

TEST(ParseOptions, TheSuspendSignalMustBeFreeToUse) {
  const auto error_for = [](int signal) { return error_in("-XX:SuspendSignal=" + std::to_string(signal)); };
  for (const int signal : {0, SIGURG, SIGUSR1, SIGPWR, SIGRTMIN, SIGRTMAX}) {
    EXPECT_EQ(error_for(signal), "accepted");
  }
  for (const int signal : {SIGKILL, SIGSEGV, SIGTERM, SIGCONT, SIGRTMIN - 1, SIGRTMAX + 1}) {
    EXPECT_THAT(error_for(signal), StartsWith("SuspendSignal "));
  }
}

TEST(ParseOptions, ABadLogFlagSaysWhichPartIsWrong) {
  EXPECT_THAT(error_in("-Xlog:gc+haep"),
              StartsWith("Invalid -Xlog option '-Xlog:gc+haep': unknown tag 'haep'"));
  EXPECT_THAT(error_in("-Xlog:gc+heaps"), HasSubstr("Did you mean 'heap'?"));
  EXPECT_THAT(error_in("-Xlog:heap"), HasSubstr("no line has the tags 'heap'"));
  EXPECT_THAT(error_in("-Xlog:gc=loud"), HasSubstr("unknown level 'loud'"));
  EXPECT_THAT(error_in("-Xlog:gc:fiel=gc.log"), HasSubstr("Did you mean 'file'?"));
  EXPECT_THAT(error_in("-Xlog:gc:file="), HasSubstr("the file name is empty"));
  EXPECT_THAT(error_in("-Xlog:gc::uptim"), HasSubstr("Did you mean 'uptime'?"));
  EXPECT_THAT(error_in("-Xlog:gc:gc.log::filesize"), HasSubstr("filesize must be a whole number"));
  EXPECT_THAT(error_in("-Xlog:gc:gc.log::filecount=1001"), HasSubstr("at most 1000"));
  EXPECT_THAT(error_in("-Xlog:gc:stdout::filecount=1"), HasSubstr("only a file takes"));
  EXPECT_THAT(error_in("-Xlog:gc:a:b:c:d"), HasSubstr("too many colons"));
}

}  // namespace
}  // namespace tenure
