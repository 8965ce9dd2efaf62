// The forms that Java 8's logs take.
#include <regex>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tool/gclog_report.hpp"

namespace tenure::test {
namespace {

using io::Json;

// "Young 1.5 20->10" for each pause, with the KiB of the collection that has its number.
std::vector<std::string> pauses_in(const std::string& log) {
  const Json run = only_run_in(log);
  const Json& pauses = run["timeline"]["pauses"];
  const Json& heap = run["timeline"]["heap"];
  std::vector<std::string> lines;
  for (std::size_t pause = 0; pause < pauses["ms"].size(); ++pause) {
    const std::string kind = run["pauses_by_kind"][pauses["kind_index"][pause].get<std::size_t>()]["kind"];
    lines.push_back(kind + " " + pauses["ms"][pause].dump());
    for (std::size_t at = 0; at < heap["gc_id"].size(); ++at) {
      if (heap["gc_id"][at] != pauses["gc_id"][pause]) continue;
      lines.back() += " " + std::to_string(heap["before"][at].get<int>() >> 10) + "->" +
                      std::to_string(heap["after"][at].get<int>() >> 10);
    }
  }
  return lines;
}

TEST(GclogJava8, AYoungPauseThatCollectsOldIsFull) {
  EXPECT_THAT(
      pauses_in(
          "0.1: [GC (Allocation Failure) 0.1: [DefNew: 9K->9K(10K), 0.001 secs]0.1: [Tenured: 20K->12K(30K), "
          "0.003 secs] 29K->12K(40K), [Metaspace: 7K->7K(99K)], 0.005 secs] [Times: real=0.01 secs]\n"
          "0.2: [GC 0.2: [ParNew (promotion failed): 9K->9K(10K), 0.001 secs]0.2: [CMS0.2: "
          "[CMS-concurrent-sweep: 0.000/0.008 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]\n"
          " (concurrent mode failure): 22K->13K(30K), 0.004 secs] 31K->13K(40K), 0.006 secs]\n"
          "0.3: [GC 0.3: [ParNew0.3: [CMS-concurrent-abortable-preclean: 0.001/0.010 secs]\n"
          "Desired survivor size 688128 bytes, new threshold 1 (max 6)\n"
          "- age   1:    1375040 bytes,    1375040 total\n"
          ": 9K->1K(10K), 0.001 secs] 22K->14K(40K), 0.002 secs]\n"),
      testing::ElementsAre("Full 5.0 29->12", "Full 6.0 31->13", "Young 2.0 22->14"));
}

TEST(GclogJava8, WhatAPauseEnclosesIsPartOfIt) {
  EXPECT_THAT(
      pauses_in(
          "1.0: [GC (CMS Initial Mark) [1 CMS-initial-mark: 20K(30K)] 27K(40K), 0.003 secs]\n"
          "1.1: [GC (CMS Final Remark) [YG occupancy: 8 K (10 K)]{Heap before GC invocations=2:\n"
          " par new generation   total 10K, used 8K [0x00f640, 0x00f980, 0x00f980)\n"
          "1.1: [GC (CMS Final Remark) 1.1: [ParNew: 8K->1K(10K), 0.001 secs] 28K->21K(40K), 0.002 secs]\n"
          "1.1: [Rescan (parallel) , 0.001 secs][1 CMS-remark: 20K(30K)] 21K(40K), 0.004 secs]\n"
          "2.0: [GC (Allocation Failure)  30K->22K(40K), 0.001 secs]\n"
          "3.0: [Full GC (System.gc()) 3.0: [Class Histogram (before full gc):\n"
          "   1:          1234        5678  [B\n"
          ", 0.5 secs] 25K->9K(40K), 0.7 secs]\n"),
      testing::ElementsAre("Initial Mark 3.0 28->21", "Remark 4.0 28->21", "Young 1.0 30->22",
                           "Full 700.0 25->9"));
}

TEST(GclogJava8, G1GivesItsSizesLate) {
  EXPECT_THAT(
      pauses_in("1.0: [GC pause (G1 Evacuation Pause) (mixed) 1.0: [G1Ergonomics (CSet) 1.5 ms]\n"
                "1.0: [GC concurrent-string-deduplication, 31.4K->7128.0B(24.5K), 0.0009 secs]\n"
                ", 0.003 secs]\n"
                "      [GC Worker Start (ms): Min: 351.7, Avg: 353.7, Max: 355.6, Diff: 3.9]\n"
                "   [Eden: 1.0M(1.0M)->0.0B(1.0M) Survivors: 0.0B->1.0K Heap: 2.5M(4.0M)->900.0K(4.0M)]\n"
                "2.0: [Full GC (System.gc())  2M->1M(4M), 0.004 secs]\n"
                "   [Eden: 1.0M(1.0M)->0.0B(1.0M) Survivors: 1.0K->0.0B Heap: 2.5M(4.0M)->1.5M(4.0M)]\n"),
      testing::ElementsAre("Mixed 3.0 2560->900", "Full 4.0 2560->1536"));
}

TEST(GclogJava8, ReadsShenandoah) {
  EXPECT_THAT(pauses_in("0.4: [Pause Init Mark (process weakrefs), start]\n"
                        "0.4: [Pause Init Mark (process weakrefs), 0.419 ms]\n"
                        "0.5: [Concurrent marking 16M->17M(64M), 7.045 ms]\n"
                        "0.5: [Pause Final Mark, 0.313 ms]\n"
                        "0.6: [Concurrent cleanup 18M->9M(64M), 0.040 ms]\n"),
              testing::ElementsAre("Init Mark 0.419 18432->9216", "Final Mark 0.313 18432->9216"));
}

TEST(GclogJava8, StampsOfTwoThreadsDoNotStartARun) {
  const Json run = only_run_in(
      "2015-02-25T12:47:07.000+0100: 66,000: [GC  9K->1K(40K), 0,001 secs]\n"
      "2015-02-25T12:47:08.000+0100: 2015-02-25T12:47:08.000+0100: 67,00067,000: [GC  9K->1K(40K), 0,001 "
      "secs]\n"
      "2015-02-25T12:47:09.000+0100: [GC  9K->1K(40K), 0,001 secs]\n"
      "2015-02-25T12:47:10.000+0100: 69,000: #3: [GC  9K->1K(40K), 0,001 secs]\n"
      "70,000: 70,000: [GC  9K->1K(40K), 0,001 secs]\n");
  EXPECT_EQ(run["timeline"]["pauses"]["seconds"], Json({0, 0, 0, 3, 4}));
  EXPECT_EQ(run["clock"]["start_uptime"], 66);
}

TEST(GclogJava8, RotatedFilesAreOneRunAndRestartsAreNot) {
  const std::string header = "CommandLine flags: -XX:+PrintGC -XX:+UseParallelGC\n";
  const std::string first = header + "1.0: [GC (Allocation Failure)  9K->1K(40K), 0.001 secs]\n";
  const std::string second = "2025-01-31 23:59:59 GC log file created gc.log.1\n" + header +
                             "2.0: [GC (Allocation Failure)  9K->1K(40K), 0.001 secs]\n";
  EXPECT_EQ(only_run_in(first + second)["allocated_size"], (9 + 8) << 10);
  EXPECT_EQ(only_run_in(second)["allocated_size"], 0);
  EXPECT_EQ(only_run_in(second)["collector"], "Parallel");
  EXPECT_EQ(gclog_report(first + first)["runs"].size(), 2);
}

TEST(GclogJava8, APauseThatIsCutShortIsLeftOutWithAWarning) {
  const Json report = gclog_report(
      "1.0: [GC (Allocation Failure) [PSYoungGen: 9K->1K(10K)] 19K->1\n"
      "2.0: [GC (Allocation Failure) [PSYoungGen: 9K->1K(10K)] 19K->11K(40K), 0.002 secs]\n");
  EXPECT_EQ(report["runs"][0]["pauses"]["count"], 1);
  EXPECT_THAT(report["warnings"].dump(), testing::HasSubstr("Line 1: a collection's line is cut short"));
}

TEST(GclogJava8, DecimalCommasChangeNothing) {
  const std::string log = real_log("java8-g1-every-option");
  const std::string start = log.substr(0, log.find("{Heap", 20'000));
  EXPECT_EQ(only_run_in(std::regex_replace(start, std::regex(R"((\d)\.(\d))"), "$1,$2")), only_run_in(start));
}

}  // namespace
}  // namespace tenure::test
