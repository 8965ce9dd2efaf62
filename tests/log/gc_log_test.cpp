#include "log/gc_log.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <variant>
#include <vector>

#include "os/units.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

CollectionEvent young_collection() {
  return {.id = 1,
          .start = 104ms,
          .pause = 2'832'600ns,
          .before = {{8192 * kib, 8192 * kib}, {0, 1024 * kib}, {676 * kib, 20480 * kib}},
          .after = {{0, 8192 * kib}, {903 * kib + 1023, 1024 * kib}, {2976 * kib, 20480 * kib}},
          .tenuring_threshold = 3,
          .desired_survivor_bytes = 524288,
          .survivor_bytes_by_age = {0, 205856, 0, 204816}};
}

CollectionEvent pause_at(std::chrono::nanoseconds start, std::size_t id,
                         CollectionKind kind = CollectionKind::young) {
  CollectionEvent event = young_collection();
  event.id = id;
  event.kind = kind;
  event.start = start;
  event.pause = 1ms;
  return event;
}

CollectionEvent concurrent_start_at(std::chrono::nanoseconds start, std::size_t id) {
  CollectionEvent event = pause_at(start, id);
  event.starts_concurrent = true;
  return event;
}

CollectionEvent concurrent_collection() {
  return {.id = 2,
          .kind = CollectionKind::full,
          .start = 101ms,
          .before = {{}, {}, {18 * mib, 20 * mib}},
          .after = {{}, {}, {7 * mib, 20 * mib}},
          .references = {.soft = {},
                         .weak = {9, 4, 5us},
                         .finalizable = {},
                         .phantom = {},
                         .weak_pointer = {},
                         .ephemeron = {}},
          .is_concurrent = true,
          .concurrent_time = 49'250us};
}

Slice slice_at(std::chrono::nanoseconds start, Slice::Work work) {
  return {.work = work, .id = 2, .start = start, .length = 750us, .usage = young_collection().before};
}

using Records = std::vector<std::variant<CollectionEvent, Slice>>;

void write_log(const std::string& flags, const Records& records = {young_collection()}) {
  GcLog log(resolve(Options::parse("-Xms30m -Xmx30m " + flags), "", {.cpus = 2}));
  log.announce(4ms);
  for (const auto& record : records) std::visit([&](const auto& each) { log.record(each); }, record);
}

class GcLogTest : public testing::Test {
 protected:
  std::string flag(const std::string& selectors, const std::string& decorators = "") const {
    return " -Xlog:" + selectors + ":file=\"" + directory.path("the gc:log") + "\":" + decorators;
  }

  std::string log_of(const std::string& flags, const CollectionEvent& event = young_collection()) const {
    return log_of_all(flags, {event});
  }

  std::string log_of_all(const std::string& flags, const Records& records) const {
    write_log(flags, records);
    return directory.read("the gc:log");
  }

  test::TemporaryDirectory directory;
};

TEST_F(GcLogTest, OneLineForEachPause) {
  EXPECT_EQ(log_of(flag("gc")),
            "[0.004s][info][gc] Using G1\n"
            "[0.107s][info][gc] GC(1) Pause Young (Normal) (Allocation Failure) 8M->3M(29M) 2.833ms\n");
}

TEST_F(GcLogTest, PhasesThatRanAreListedAtDebugLevel) {
  CollectionEvent event = young_collection();
  event.phases = {.stopping = 12us,
                  .stacks = 30us,
                  .tracing = 2500us,
                  .references = 1us,
                  .sweeping = 200us,
                  .concurrent_work = 90us};
  EXPECT_THAT(log_of(flag("gc*"), event), Not(HasSubstr("Trace")));
  EXPECT_EQ(log_of(flag("gc+phases=debug", "none"), event),
            "GC(1) Stop threads 0.012ms\n"
            "GC(1) Scan stacks 0.030ms\n"
            "GC(1) Trace 2.500ms\n"
            "GC(1) Process references 0.001ms\n"
            "GC(1) Sweep 0.200ms\n"
            "GC(1) Concurrent work 0.090ms\n");
}

TEST_F(GcLogTest, DetailsArePaddedToTheWidestSoFar) {
  EXPECT_EQ(
      log_of(flag("gc*,gc+age=trace")),
      "[0.004s][info][gc] Using G1\n"
      "[0.004s][info][gc,init] Heap Region Size: 1M\n"
      "[0.004s][info][gc,init] Heap Initial Capacity: 30M\n"
      "[0.004s][info][gc,init] Heap Max Capacity: 30M\n"
      "[0.004s][info][gc,init] Parallel Workers: 2\n"
      "[0.104s][info][gc,start] GC(1) Pause Young (Normal) (Allocation Failure)\n"
      "[0.107s][debug][gc,age  ] GC(1) Desired survivor size 524288 bytes, new threshold 3 (max "
      "threshold 15)\n"
      "[0.107s][trace][gc,age  ] GC(1) Age table with threshold 3 (max threshold 15)\n"
      "[0.107s][trace][gc,age  ] GC(1) - age   1:     205856 bytes,     205856 total\n"
      "[0.107s][trace][gc,age  ] GC(1) - age   3:     204816 bytes,     410672 total\n"
      "[0.107s][info ][gc,heap ] GC(1) Eden regions: 8->0(8)\n"
      "[0.107s][info ][gc,heap ] GC(1) Survivor regions: 0->1(1)\n"
      "[0.107s][info ][gc,heap ] GC(1) Old regions: 1->3\n"
      "[0.107s][info ][gc,heap ] GC(1) Humongous regions: 0->0\n"
      "[0.107s][info ][gc      ] GC(1) Pause Young (Normal) (Allocation Failure) 8M->3M(29M) 2.833ms\n");
}

TEST_F(GcLogTest, TheTraceLevelGivesSpacesToTheKiB) {
  EXPECT_EQ(log_of(flag("gc+heap=trace", "none")),
            "GC(1) Eden regions: 8->0(8)\n"
            "GC(1)  Used: 0K, Waste: 0K\n"
            "GC(1) Survivor regions: 0->1(1)\n"
            "GC(1)  Used: 903K, Waste: 120K\n"
            "GC(1) Old regions: 1->3\n"
            "GC(1)  Used: 2976K, Waste: 96K\n"
            "GC(1) Humongous regions: 0->0\n"
            "GC(1)  Used: 0K, Waste: 0K\n");
}

TEST_F(GcLogTest, AConcurrentCollectionEnclosesItsSlicesAndYoungPauses) {
  EXPECT_EQ(
      log_of_all(flag("gc", "uptime"), {concurrent_start_at(100ms, 1), slice_at(110ms, Slice::Work::marking),
                                        pause_at(120ms, 3), slice_at(130ms, Slice::Work::sweeping),
                                        concurrent_collection(), pause_at(160ms, 4, CollectionKind::full)}),
      "[0.004s] Using G1\n"
      "[0.101s] GC(1) Pause Young (Concurrent Start) (Allocation Failure) 8M->3M(29M) 1.000ms\n"
      "[0.101s] GC(2) Concurrent Mark Cycle\n"
      "[0.111s] GC(2) Pause Remark 8M->8M(29M) 0.750ms\n"
      "[0.121s] GC(3) Pause Young (Normal) (Allocation Failure) 8M->3M(29M) 1.000ms\n"
      "[0.131s] GC(2) Pause Cleanup 8M->8M(29M) 0.750ms\n"
      "[0.150s] GC(2) Concurrent Mark Cycle 49.250ms\n"
      "[0.161s] GC(4) Pause Full (Allocation Failure) 8M->3M(29M) 1.000ms\n");
}

TEST_F(GcLogTest, AConcurrentCollectionHasNoLinesOfAPause) {
  EXPECT_EQ(log_of(flag("gc*,gc+init=off", "uptime"), concurrent_collection()),
            "[0.004s] Using G1\n"
            "[0.150s] GC(2) WeakReference: 9 discovered, 4 cleared, 0.005ms\n"
            "[0.150s] GC(2) Concurrent Mark Cycle 49.250ms\n");
  EXPECT_EQ(log_of(flag("gc+heap=trace,gc+age=trace,gc+phases=trace", "none"), concurrent_collection()),
            "GC(2) Concurrent collection 18M->7M(20M)\n");
}

TEST_F(GcLogTest, AFullCollectionAbortsTheConcurrentOneOnce) {
  EXPECT_EQ(log_of_all(flag("gc,gc+marking", "uptime"),
                       {concurrent_start_at(100ms, 1), pause_at(120ms, 3, CollectionKind::full),
                        pause_at(130ms, 4, CollectionKind::full)}),
            "[0.004s] Using G1\n"
            "[0.101s] GC(1) Pause Young (Concurrent Start) (Allocation Failure) 8M->3M(29M) 1.000ms\n"
            "[0.101s] GC(2) Concurrent Mark Cycle\n"
            "[0.121s] GC(3) Pause Full (Allocation Failure) 8M->3M(29M) 1.000ms\n"
            "[0.121s] GC(2) Concurrent Mark Abort\n"
            "[0.121s] GC(2) Concurrent Mark Cycle 20.000ms\n"
            "[0.131s] GC(4) Pause Full (Allocation Failure) 8M->3M(29M) 1.000ms\n");
}

TEST_F(GcLogTest, ConcurrentCollectionsNeverOverlap) {
  EXPECT_THAT(log_of_all(flag("gc", "none"), {concurrent_start_at(100ms, 1), concurrent_start_at(120ms, 3)}),
              testing::EndsWith("GC(2) Concurrent Mark Cycle 20.000ms\nGC(4) Concurrent Mark Cycle\n"));
}

TEST_F(GcLogTest, EachSliceIsAPauseWhosePhaseNamesItsWork) {
  EXPECT_EQ(log_of_all(flag("gc,gc+start,gc+phases=debug", "uptime"),
                       {slice_at(10ms, Slice::Work::marking), slice_at(20ms, Slice::Work::sweeping),
                        slice_at(30ms, Slice::Work::awaiting_cleanup)}),
            "[0.004s] Using G1\n"
            "[0.010s] GC(2) Pause Remark\n"
            "[0.011s] GC(2) Trace 0.750ms\n"
            "[0.011s] GC(2) Pause Remark 8M->8M(29M) 0.750ms\n"
            "[0.020s] GC(2) Pause Cleanup\n"
            "[0.021s] GC(2) Sweep 0.750ms\n"
            "[0.021s] GC(2) Pause Cleanup 8M->8M(29M) 0.750ms\n"
            "[0.030s] GC(2) Pause Cleanup\n"
            "[0.031s] GC(2) Await cleanup 0.750ms\n"
            "[0.031s] GC(2) Pause Cleanup 8M->8M(29M) 0.750ms\n");
}

TEST_F(GcLogTest, APromotionFailureReplacesTheAgeTable) {
  CollectionEvent event = young_collection();
  event.promotion_failed = true;
  EXPECT_EQ(log_of(flag("gc+promotion,gc+age=trace"), event),
            "[0.107s][info][gc,promotion] GC(1) Promotion failed\n");
  EXPECT_EQ(log_of(flag("gc", "none"), event),
            "Using G1\n"
            "GC(1) To-space exhausted\n"
            "GC(1) Pause Young (Normal) (Allocation Failure) 8M->3M(29M) 2.833ms\n");
}

TEST_F(GcLogTest, AFullCollectionHasACauseAndNoAges) {
  CollectionEvent event = young_collection();
  event.kind = CollectionKind::full;
  event.cause = CollectionCause::explicit_request;
  EXPECT_EQ(log_of(flag("gc+start,gc+age=trace", "none"), event), "GC(1) Pause Full (System.gc())\n");
  event.cause = CollectionCause::stress;
  EXPECT_EQ(log_of(flag("gc+start", "none"), event), "GC(1) Pause Full (Stress Interval)\n");
  event.cause = CollectionCause::native_memory;
  EXPECT_EQ(log_of(flag("gc+start", "none"), event), "GC(1) Pause Full (Native Memory)\n");
  event.cause = CollectionCause::type_unloading;
  EXPECT_EQ(log_of(flag("gc+start", "none"), event), "GC(1) Pause Full (Metadata GC Threshold)\n");
}

TEST_F(GcLogTest, EachKindOfReferenceThatWasDiscoveredHasALine) {
  CollectionEvent event = young_collection();
  event.references = {.soft = {12, 3, 41'600ns},
                      .weak = {0, 0, 1ms},
                      .finalizable = {5, 0, 0ns},
                      .phantom = {6, 6, 2ms},
                      .weak_pointer = {7, 1, 3us},
                      .ephemeron = {1'000'000, 999'999, 12'345us}};
  EXPECT_EQ(log_of(flag("gc+ref"), event),
            "[0.107s][info][gc,ref] GC(1) SoftReference: 12 discovered, 3 cleared, 0.042ms\n"
            "[0.107s][info][gc,ref] GC(1) FinalReference: 5 discovered, 0 cleared, 0.000ms\n"
            "[0.107s][info][gc,ref] GC(1) PhantomReference: 6 discovered, 6 cleared, 2.000ms\n"
            "[0.107s][info][gc,ref] GC(1) WeakPointer: 7 discovered, 1 cleared, 0.003ms\n"
            "[0.107s][info][gc,ref] GC(1) Ephemeron: 1000000 discovered, 999999 cleared, 12.345ms\n");
}

TEST_F(GcLogTest, SelectorsChooseByTagsAndLevel) {
  EXPECT_EQ(log_of(flag("gc+age,gc+ref=debug")), "");
  EXPECT_THAT(log_of(flag("age+gc=debug", "none")), MatchesRegex("GC.1. Desired survivor size[^\n]*\n"));
  EXPECT_THAT(log_of(flag("heap*", "none")), MatchesRegex("(GC.1. [A-Za-z]+ regions: [^\n]*\n){4}"));
  EXPECT_THAT(log_of(flag("all,gc+heap=off")), AllOf(HasSubstr("gc,start"), Not(HasSubstr("gc,heap"))));
}

TEST_F(GcLogTest, OtherSpellingsOfAFlagGiveTheSameLog) {
  const std::string expected = log_of(flag("gc"));
  EXPECT_EQ(log_of("-Xlog:async" + flag("GC=Info,safepoint*=DEBUG,gc+cpu", "Uptime,LEVEL,tags")), expected);
  EXPECT_EQ(log_of("-verbose:gc -Xloggc:\"" + directory.path("the gc:log") + '"'), expected);
}

TEST_F(GcLogTest, FlagsForOneFileAddUp) {
  EXPECT_THAT(log_of(flag("gc") + flag("gc+heap")), AllOf(HasSubstr("Using G1"), HasSubstr("Old regions")));
  EXPECT_FALSE(directory.has("the gc:log.0"));
}

TEST_F(GcLogTest, DisableCancelsEarlierFlags) {
  write_log(flag("gc") + " -Xlog:disable");
  EXPECT_FALSE(directory.has("the gc:log"));
}

TEST_F(GcLogTest, DecoratorsComeInAFixedOrder) {
  const std::string ids = "[" + std::to_string(getpid()) + "][" + std::to_string(gettid()) + "]";
  EXPECT_EQ(log_of(flag("gc+start", "tg,tid,p,un,uptimemillis")),
            "[104ms][104000000ns]" + ids + "[gc,start] GC(1) Pause Young (Normal) (Allocation Failure)\n");

  const std::string date = R"(\[2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9:]{8}\.[0-9]{3})";
  EXPECT_THAT(log_of(flag("gc+start", "hn,tn,tm,utc,time")),
              MatchesRegex(date + "[-+][0-9]{4}]" + date + R"(\+0000]\[[0-9]{13}ms]\[[0-9]+ns]\[.*] GC.*)"));
}

TEST(GcLogStreams, StandardOutputIsTheDefaultAndWarningsGoToStandardError) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  write_log("-Xmn40m -Xlog:gc+start::none");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "GC(1) Pause Young (Normal) (Allocation Failure)\n");
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "[0.004s][warning][gc,ergo] MaxNewSize (40960k) is equal to or greater than the entire heap "
            "(30720k).  A new max generation size of 30656k will be used.\n");
}

}  // namespace
}  // namespace tenure::internal
