// Reading logs: the figures, the forms that users' files take, and refusals.
#include <functional>
#include <regex>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "gclog/reader.hpp"
#include "io/input_error.hpp"
#include "tool/gclog_report.hpp"

namespace tenure::test {
namespace {

using io::Json;
using testing::HasSubstr;

auto is_refused_with(const std::string& words) {
  return testing::ThrowsMessage<io::InputError>(HasSubstr(words));
}

// 100 collections, 100 ms apart, of 1 to 100 ms each. Each follows 10 MiB of allocation.
std::string log_with(const std::function<std::string(int milliseconds)>& decorators) {
  std::string text = decorators(0) + "Using Serial\n";
  for (int id = 0; id < 100; ++id) {
    text += fmt::format("{}GC({}) Pause {} {}M->2M(29M) {}.000ms\n", decorators(100 * (id + 1)), id,
                        id % 10 == 9 ? "Full (System.gc())" : "Young (Allocation Failure)", id == 0 ? 10 : 12,
                        id + 1);
  }
  return text;
}

std::string clean_log() {
  return log_with([](int time) { return fmt::format("[{:.3f}s][info][gc] ", 0.004 + time / 1e3); });
}

std::string replaced(const std::string& text, const char* pattern, const std::string& replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

TEST(GclogReader, GivesPercentilesAndRates) {
  const Json run = gclog_report(clean_log())["runs"][0];
  EXPECT_EQ(run["collector"], "Serial");
  EXPECT_EQ(run["pauses"], Json::parse(R"({"count": 100, "total_ms": 5050, "p50_ms": 50, "p90_ms": 90,
                                           "p99_ms": 99, "max_ms": 100})"));
  EXPECT_EQ(run["pauses_by_kind"][1],
            Json::parse(R"({"kind": "Full", "count": 10, "total_ms": 550, "p50_ms": 50,
                                                      "p90_ms": 90, "p99_ms": 100, "max_ms": 100})"));
  EXPECT_DOUBLE_EQ(run["paused_share"], 0.505);
  EXPECT_EQ(run["allocated_size"], 1000 << 20);
  EXPECT_EQ(run["allocation_rate"], 100 << 20);
}

TEST(GclogReader, ReadsEveryClockTheSame) {
  const std::vector<std::function<std::string(int)>> decorators = {
      [](int time) { return fmt::format("[{}ms] ", time + 4); },
      [](int time) { return fmt::format("[{}ms][host-1][77][78] ", 1738364399999 + time); },
      [](int time) { return fmt::format("[{:<15}][info ][gc    ] ", fmt::format("{}000000ns", time + 4)); },
      [](int time) { return fmt::format("[2025-01-31T23:59:{:06.3f}-0330][8s] ", 40 + time / 1e3); },
      // The clocks go back an hour.
      [](int time) {
        return time < 5000 ? fmt::format("[2025-10-26T02:59:{:06.3f}+0200] ", 55 + time / 1e3)
                           : fmt::format("[2025-10-26T02:00:{:06.3f}+0100] ", time / 1e3 - 5);
      },
  };
  Json expected = only_run_in(clean_log());
  expected.erase("clock");
  for (const auto& each : decorators) {
    Json run = only_run_in(log_with(each));
    run.erase("clock");
    EXPECT_EQ(run, expected) << each(0);
  }
}

TEST(GclogReader, KeepsTheLogsOwnClocks) {
  const Json run = only_run_in(
      "[2025-10-26T02:59:58.500+0200][2025-10-26T00:59:58.500+0000][700.5s] GC(7) Pause Young 500.0ms\n"
      "[2025-10-26T02:59:59.501+0200][2025-10-26T00:59:59.501+0000][701.5s] GC(8) Pause Young 1.0ms\n"
      "[2025-10-26T02:00:00.500+0100][2025-10-26T01:00:00.500+0000][702.5s] GC(9) Pause Young 1.0ms\n");
  EXPECT_EQ(run["clock"], Json::parse(R"({"start_uptime": 700, "dates": [
      {"seconds": 0.5, "unix_ms": 1761440398500, "utc_offset_minutes": 120},
      {"seconds": 2.5, "unix_ms": 1761440400500, "utc_offset_minutes": 60}]})"));
}

TEST(GclogReader, ReadsFilesAsTheyAreSaved) {
  const std::string clean = clean_log();
  const std::string crlf = replaced(clean, "\n", "\r\n");
  std::string little_endian = "\xff\xfe";
  std::string big_endian = "\xfe\xff";
  for (const char character : crlf) {
    little_endian += {character, '\0'};
    big_endian += {'\0', character};
  }
  for (const std::string& text : {
           crlf,
           little_endian,
           big_endian,
           "\xef\xbb\xbf" + clean,
           replaced(clean, "\n", "\r"),
           replaced(clean, " ", "\u00a0"),
           replaced(clean, " ", "\xa0"),
           replaced(clean, " ", "\t"),
           replaced(clean, "(.+)\n", "\033[1;32m$1\033[0m\033[K\n"),
           replaced(clean, "Pause", "\033[01;31mPause\033[m"),
           replaced(clean, "ms\n", "\u202fms\u200b\n[GC helper] took [1.5 secs]\n"),
           clean.substr(0, clean.size() - 1),
           replaced(clean, R"((\d)\.(\d))", "$1,$2"),
           replaced(clean, "ms\n", "ms\nUsing Serial port 3; GC(1) Pause menu\n[5.0s] done\n"),
           replaced(clean, R"(\[(\d+\.))", "Loading GC(7) [3.5s][$1"),
           replaced(clean, R"(\[(3\.004))", std::string(100'000, '.') + "[$1"),
       }) {
    EXPECT_EQ(gclog_report(text), gclog_report(clean)) << text.substr(0, 200);
  }
}

TEST(GclogReader, WithoutTimesGivesPausesAndSaysWhatIsMissing) {
  const Json report = gclog_report(log_with([](int time) { return time == 500 ? "step [9.5s]" : ""; }));
  const Json& run = report["runs"][0];
  EXPECT_EQ(run["pauses"], gclog_report(clean_log())["runs"][0]["pauses"]);
  EXPECT_EQ(run["allocation_rate"], nullptr);
  EXPECT_EQ(run["paused_share"], nullptr);
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("uptime"));
}

TEST(GclogReader, NeverTakesFiguresFromACutLine) {
  const std::string last =
      "[10.104s][info][gc] GC(100) Pause Young (Allocation Failure) 12M->10M(29M) 250.000ms";
  const std::string clean = clean_log();
  const Json expected = gclog_report(clean)["runs"];
  for (std::size_t length = 0; length < last.size(); ++length) {
    const Json report = gclog_report(clean + last.substr(0, length));
    EXPECT_EQ(report["runs"], expected) << length;
    if (length > last.find("12M")) {
      EXPECT_THAT(report["warnings"].dump(), HasSubstr("Line 102")) << length;
    }
  }
}

TEST(GclogReader, KeepsAppendedRunsApart) {
  const Json one = gclog_report(clean_log())["runs"][0];
  const Json two = gclog_report(clean_log() + "[10.1s][info][gc] GC(100) Pause Yo" + clean_log());
  ASSERT_EQ(two["runs"].size(), 2);
  EXPECT_EQ(two["runs"][1]["first_line"], 102);
  EXPECT_EQ(two["runs"][1]["timeline"], one["timeline"]);

  for (const std::string& log : {clean_log(), log_with([](int) { return ""; })}) {
    const std::string without_banner = log.substr(log.find('\n') + 1);
    const Json report = gclog_report(without_banner + without_banner);
    EXPECT_EQ(report["runs"].size(), 2);
    EXPECT_THAT(report["warnings"].dump(), HasSubstr("Line 101: time or the numbering goes back"));
  }
}

TEST(GclogReader, DoesNotCountWhatARotatedFileStartsWithAsAllocated) {
  const Json run = gclog_report(
      "[3600.0s] GC(500) Pause Young (Normal) (G1 Evacuation Pause) 900M->800M(1G) 5.0ms\n"
      "[3602.0s] GC(501) Pause Young (Mixed) (G1 Evacuation Pause) 900M->700M(1G) 6.0ms\n")["runs"][0];
  EXPECT_EQ(run["allocation_rate"], 50 << 20);
  EXPECT_EQ(run["pauses_by_kind"][0]["kind"], "Mixed");
}

TEST(GclogReader, FollowsOverlappingCollectionsOfGenerationalZgc) {
  const Json report = gclog_report(
      "[0.0s] Using The Z Garbage Collector\n"
      "[1.0s] GC(0) Y: Pause Mark Start (Major) 0.024ms\n"
      "[1.1s] GC(0) Y: Young Generation 50M(78%)->10M(16%) 0.007s\n"
      "[1.2s] GC(1) Minor Collection (Allocation Rate) 60M(94%)->12M(19%) 0.003s\n"
      "[1.3s] GC(2) Minor Collection (Allocation Rate) 32M(50%)->12M(19%) 0.003s\n"
      "[1.4s] GC(0) Major Collection (Warmup) 50M(78%)->14M(22%) 0.400s\n"
      "[1.5s] GC(3) Major Collection (Allocation Rate) Aborted\n");
  EXPECT_EQ(report["warnings"], Json::array());
  ASSERT_EQ(report["runs"].size(), 1);
  const Json& run = report["runs"][0];
  EXPECT_EQ(run["pauses"]["count"], 1);
  EXPECT_EQ(run["allocated_size"], (60 + 20 + 2) << 20);
  EXPECT_EQ(run["allocation_is_lower_bound"], true);
  EXPECT_EQ(run["timeline"]["heap"]["old_collected"], Json({false, false, true}));
}

// Tenure's lines for 20 concurrent collections, with no full pause. Each removes 20 MiB of garbage from Old.
std::string concurrent_log(int leaked_mib_per_cycle, int helping_threads = 1) {
  std::string text = "[0ms] Using G1\n";
  int time = 0;
  int id = 0;
  const auto add = [&](int gc_id, const std::string& message) {
    text += fmt::format("[{}ms] GC({}) {}\n", time, gc_id, message);
  };
  for (int round = 0; round < 20; ++round) {
    const int cycle = id + 1;
    for (int step = 0; step < 10; ++step) {
      const int used = 50 + round * leaked_mib_per_cycle + 2 * step;
      time += 10;
      add(id++, fmt::format("Pause Young ({}) (Allocation Failure) {}M->{}M(256M) 1.000ms",
                            step == 0 ? "Concurrent Start" : "Normal", used + 4, used));
      if (step == 0) add(id++, "Concurrent Mark Cycle");
      time += 5;
      for (int thread = 0; thread < helping_threads; ++thread)
        add(cycle,
            fmt::format("Pause {0} {1}M->{1}M(256M) 4.000ms", step < 7 ? "Remark" : "Cleanup", used + 1));
    }
    add(cycle, "Concurrent Mark Cycle 140.000ms");
  }
  return text;
}

Json old_collected_in(const std::string& log) {
  return only_run_in(log)["timeline"]["heap"]["old_collected"];
}

TEST(GclogReader, CountsSlicesAsPausesAndConcurrentCyclesAsCollections) {
  const Json report = gclog_report(concurrent_log(0));
  EXPECT_EQ(report["warnings"], Json::array());
  ASSERT_EQ(report["runs"].size(), 1);
  const Json& run = report["runs"][0];
  EXPECT_EQ(run["collections"], 200 + 20);
  EXPECT_EQ(run["pauses"]["count"], 200 + 200);
  EXPECT_EQ(run["pauses"]["total_ms"], 200 + 800);
  EXPECT_EQ(run["pauses"]["max_ms"], 4);
  EXPECT_EQ(run["allocated_size"], (54 + 20 * 9 * 6) << 20);
  EXPECT_EQ(run["allocation_is_lower_bound"], true);
}

TEST(GclogReader, JudgesGrowthByConcurrentCycles) {
  // The slices of eight threads add up to more than the run.
  for (const int threads : {0, 1, 8}) {
    EXPECT_EQ(gclog_report(concurrent_log(0, threads))["runs"][0]["growth"]["verdict"], "steady") << threads;
    EXPECT_EQ(gclog_report(concurrent_log(3, threads))["runs"][0]["growth"]["verdict"], "growing") << threads;
  }
}

TEST(GclogReader, OldIsCollectedOnlyWhenACycleEnds) {
  for (const std::string cycle : {"Concurrent Mark Cycle", "Concurrent Cycle"}) {
    EXPECT_EQ(old_collected_in(fmt::format(
                  "[1.0s] GC(0) Pause Young (Concurrent Start) (Native Memory) 44M->40M(64M) 1.0ms\n"
                  "[1.0s] GC(1) {0}\n"
                  "[1.1s] GC(1) Pause Cleanup 41M->41M(64M) 0.5ms\n"
                  "[1.2s] GC(2) Pause Young (Normal) (Allocation Failure) 44M->41M(64M) 1.0ms\n"
                  "[1.3s] GC(1) {0} 300.0ms\n"
                  "[1.4s] GC(3) Pause Young (Normal) (Allocation Failure) 14M->11M(64M) 1.0ms\n"
                  "[1.5s] GC(3) Pause Cleanup 12M->12M(64M) 0.5ms\n"
                  "[1.6s] GC(4) Pause Young (Normal) (Allocation Failure) 15M->12M(64M) 1.0ms\n",
                  cycle)),
              Json({false, false, false, true, false}));
  }
}

TEST(GclogReader, AnAbortedCycleIsNoCollection) {
  EXPECT_EQ(old_collected_in(
                "[1.0s] GC(0) Pause Young (Concurrent Start) (Allocation Failure) 44M->40M(64M) 1.0ms\n"
                "[1.0s] GC(1) Concurrent Mark Cycle\n"
                "[4.0s] GC(2) Pause Full (System.gc()) 42M->30M(64M) 2900.0ms\n"
                "[4.0s] GC(1) Concurrent Mark Abort\n"
                "[4.0s] GC(1) Concurrent Mark Cycle 3000.0ms\n"
                "[1.1s] GC(1) Pause Remark 41M->41M(64M) 0.5ms\n"
                "[4.1s] GC(3) To-space exhausted\n"
                "[4.1s] GC(3) Pause Young (Normal) (Allocation Failure) 34M->30M(64M) 1.0ms\n"),
            Json({false, true, false}));
}

TEST(GclogReader, AFileMayStartOrEndInsideACycle) {
  const std::string slice = "[1.0s] GC(7) Pause Remark 41M->41M(64M) 0.5ms\n";
  const std::string end = "[1.1s] GC(7) Concurrent Mark Cycle 300.0ms\n";
  const Json run = gclog_report(slice + end)["runs"][0];
  EXPECT_EQ(run["pauses"]["count"], 1);
  EXPECT_EQ(run["collections"], 0);
  EXPECT_THAT([&] { gclog_report("Using G1\n" + end); }, is_refused_with("before the first collection"));
  EXPECT_THAT(gclog_report(slice + end.substr(0, end.size() - 4))["warnings"].dump(), HasSubstr("Line 2"));
}

TEST(GclogReader, AFailedEvacuationIsNoFloor) {
  for (const std::string failed : {"GC(2) To-space exhausted\n[2.0s] GC(2) Pause Young (Mixed)",
                                   "GC(2) Pause Young (Mixed) (Evacuation Failure: Allocation)"}) {
    EXPECT_EQ(
        old_collected_in("[1.0s] GC(1) Pause Young (Mixed) 60M->30M(64M) 1.0ms\n[2.0s] " + failed +
                         " 60M->62M(64M) 1.0ms\n"
                         "[3.0s] GC(3) Pause Young (Evacuation Failure: Allocation) 62M->63M(64M) 1.0ms\n"
                         "[4.0s] GC(4) Pause Young (Normal) 63M->31M(64M) 1.0ms\n"),
        Json({false, false, false, true}));
  }
}

TEST(GclogReader, AFullCollectionInsideAYoungOneIsOnePause) {
  const Json run = only_run_in(
      "[1.564s] GC(4) Pause Full (Allocation Failure) 27M->17M(38M) 40.416ms\n"
      "[1.564s] GC(3) Pause Young (Allocation Failure) 27M->17M(38M) 40.481ms\n"
      "[1.837s] GC(5) Pause Young (Allocation Failure) 28M->18M(38M) 50.354ms\n");
  EXPECT_EQ(run["timeline"]["pauses"]["ms"], Json({40.481, 50.354}));
  EXPECT_EQ(run["pauses_by_kind"][1]["kind"], "Full");
  EXPECT_EQ(run["collections"], 2);
}

TEST(GclogReader, TakesZgcsLiveSizeFromBothGenerationsOfAMajorCollection) {
  const Json run = only_run_in(
      "[1.0s] GC(0) Y: Pause Mark End 0.010ms\n"
      "[1.0s] GC(0) Y:      Live:    -    7M (8%)    3M (4%)    2M (3%)\n"
      "[1.1s] GC(1) y:      Live:    -    1M (1%)    1M (1%)    1M (1%)\n"
      "[1.1s] GC(1) Minor Collection (Allocation Rate) 60M(94%)->50M(52%) 0.003s\n"
      "[1.2s] GC(0) O:      Live:    -   30M (31%)  30M (31%)  30M (31%)\n"
      "[1.2s] GC(0) Major Collection (Proactive) 62M(65%)->54M(56%) 0.2s\n");
  EXPECT_EQ(run["timeline"]["heap"]["kept"], Json({50 << 20, 37 << 20}));
  EXPECT_EQ(run["timeline"]["heap"]["after"], Json({50 << 20, 54 << 20}));
}

TEST(GclogReader, KeepsStallsAndSafepointsApartFromPauses) {
  const Json run = only_run_in(
      "[0.0s] Using The Z Garbage Collector\n"
      "[0.5s] Total time for which application threads were stopped: 0,0850 seconds, "
      "Stopping threads took: 0,0392 seconds\n"
      "[1.0s] GC(0) Garbage Collection (Allocation Stall)\n"
      "[1.0s] GC(0) Pause Mark Start 0.024ms\n"
      "[1.1s] Safepoint \"ZMarkStart\", Time since last: 15 ns, Reaching safepoint: 2003 ns, Total: 8779 ns\n"
      "[1.2s] Allocation Stall (pool (2) thread) 18.399ms\n"
      "[1.2s] Relocation Stall (main) 4.728ms\n"
      "[1.3s] Safepoint \"ZMarkEnd\", Reaching safepoint: 4637 ns, Total: 7194 ns, Threads: 0 runnable, 9 "
      "total\n");
  EXPECT_EQ(run["pauses"]["total_ms"], 0.024);
  EXPECT_EQ(run["allocation_stalls"]["count"], 1);
  EXPECT_EQ(run["time_to_safepoint"]["max_ms"], 39.2);
  EXPECT_EQ(run["timeline"]["allocation_stalls"], Json::parse(R"({"seconds": [1.2], "ms": [18.399]})"));
  EXPECT_EQ(run["timeline"]["time_to_safepoint"],
            Json::parse(R"({"seconds": [0.5, 1.1, 1.3], "ms": [39.2, 0.002003, 0.004637]})"));
}

TEST(GclogReader, TwoFutileFullCollectionsMeanThatMemoryRanOut) {
  const auto verdict_after = [](const std::string& cause, const std::string& sizes) {
    return only_run_in(
        fmt::format("{0}[10.2s] GC(100) Pause Full {1} 20M->19M(29M) 1.0ms\n"
                    "[10.3s] GC(101) Pause Full {1} {2}(29M) 1.0ms\n",
                    clean_log(), cause, sizes))["growth"]["verdict"];
  };
  EXPECT_EQ(verdict_after("(Allocation Failure)", "19M->19M"), "growing");
  EXPECT_EQ(verdict_after("(Allocation Failure)", "19M->2M"), "steady");  // soft references
  EXPECT_EQ(verdict_after("(Allocation Failure)", "25M->19M"), "steady");
  EXPECT_EQ(verdict_after("(System.gc())", "19M->19M"), "steady");
  EXPECT_EQ(only_run_in(clean_log() + "[10.2s] Out Of Memory (main)\n")["growth"]["verdict"], "growing");
}

TEST(GclogReader, KeepsTheOrderOfPiecesThatAreParsedAtOnce) {
  constexpr std::uint32_t count = 40'000;
  std::string text;
  for (std::uint32_t id = 0; id < count; ++id)
    text += fmt::format("GC({}) Pause Young 9M->2M(29M) 1ms\n", id);
  const auto read = [](std::string_view rest) {
    gclog::Reader reader("gc.log");
    for (std::string_view piece; !(piece = rest.substr(0, 100'001)).empty(); rest.remove_prefix(piece.size()))
      reader.read(piece);
    return std::move(reader).finish();
  };

  const gclog::Log log = read(text + "GC(7) Pause Young 9M->");
  ASSERT_EQ(log.runs.size(), 1);
  ASSERT_EQ(log.runs[0].pauses.size(), count);
  for (std::uint32_t id = 0; id < count; ++id) ASSERT_EQ(log.runs[0].pauses[id].moment.gc_id, id);
  EXPECT_THAT(log.warnings, testing::ElementsAre(HasSubstr("Line 40001:")));

  std::string kinds;
  for (std::size_t length = 1; length <= gclog::max_pause_kinds; ++length)
    kinds += fmt::format("GC({}) Pause {} 1ms\n", count, std::string(length, 'a'));
  EXPECT_THAT([&] { read(text + kinds + text); }, is_refused_with("kinds of pause by line 40100"));
}

TEST(GclogReader, SaysWhatAFileIsInstead) {
  EXPECT_THAT([] { gclog_report(""); }, is_refused_with("-Xlog:gc"));
  EXPECT_THAT([] { gclog_report("JAVA PROFILE 1.0.2"); }, is_refused_with("heap dump"));
  EXPECT_THAT([] { gclog_report("[0.1s] Using G1\n"); }, is_refused_with("before the first collection"));
  EXPECT_THAT([] { gclog_report("\nGC(0) Pause Full 99999999999G->1M(2M) 1ms"); }, is_refused_with("line 2"));
  EXPECT_THAT([] { gclog_report("0.2: [GC (Allocation Failure)  512K->90K(2048K), 0.0"); },
              is_refused_with("line 1"));
}

TEST(GclogReader, RefusesInputPastItsLimits) {
  std::string kinds;
  for (std::size_t length = 1; length <= gclog::max_pause_kinds + 1; ++length)
    kinds += "GC(0) Pause " + std::string(length, 'a') + " 1ms\n";
  EXPECT_THAT([&] { gclog_report(kinds); }, is_refused_with("kinds of pause"));

  std::string runs;
  for (std::size_t run = 0; run <= gclog::max_runs; ++run) runs += "Using G1\nGC(0) Pause Full 1ms\n";
  EXPECT_THAT([&] { gclog_report(runs); }, is_refused_with("10,000 runs"));
}

}  // namespace
}  // namespace tenure::test
