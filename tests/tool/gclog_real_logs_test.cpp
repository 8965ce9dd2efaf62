// Logs of real runs, whose timing cannot be had again. The pauses were also counted by other means.
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tool/gclog_report.hpp"

namespace tenure::test {
namespace {

io::Json run_of(const std::string& name) {
  const io::Json report = gclog_report(real_log(name));
  EXPECT_EQ(report["runs"].size(), 1) << name;
  EXPECT_THAT(report["warnings"].dump(), testing::Not(testing::HasSubstr("Line"))) << name;
  return report["runs"][0];
}

void expect_verdicts(const std::vector<std::string>& names, const testing::Matcher<std::string>& verdict) {
  for (const std::string& name : names) {
    const io::Json growth = run_of(name)["growth"];
    EXPECT_THAT(growth["verdict"].get<std::string>(), verdict) << name << ": " << growth["explanation"];
    EXPECT_EQ(!growth["out_of_memory"].is_null(), name.ends_with("out-of-memory")) << name;
  }
}

TEST(GclogRealLogs, LeaksGrow) {
  expect_verdicts(
      {"g1-leak-full", "zgc-leak", "zgc-generational-leak", "cms-jdk11-leak", "java8-parallel", "tenure-leak",
       "out-of-memory", "java8-parallel-out-of-memory", "shenandoah-out-of-memory"},
      "growing");
  // Its first cycles leave more garbage than it leaks in the time.
  expect_verdicts({"g1-leak"}, testing::Ne("steady"));
}

TEST(GclogRealLogs, HealthyProgramsDoNot) {
  expect_verdicts(
      {"g1-healthy", "g1-cache", "zgc-healthy", "serial-jdk11", "java8-cms", "java8-g1", "java8-serial"},
      "steady");
  expect_verdicts({"start-up"}, "unknown");
  expect_verdicts({"tenure-phases", "non-breaking-space"}, testing::Ne("growing"));
}

TEST(GclogRealLogs, EachPauseCountsOnce) {
  struct Figures {
    std::string name;
    int count;
    double longest;
    double total;
  };
  for (const auto& [name, count, longest, total] : std::vector<Figures>{
           {"serial-jdk11", 222, 221.706, 1048.436},
           {"non-breaking-space", 30, 20.757, 142.653},
           {"zgc-stalls", 93, 0.268, 1.038},
           {"java8-parallel", 329, 37.675, 1427.233},
           {"java8-cms", 883, 8.458, 683.721},
           {"java8-g1", 274, 46.958, 1555.208},
           {"java8-serial", 275, 46.367, 503.385},
           {"java8-cms-without-details", 44, 5.205, 42.274},
           {"java8-cms-every-option", 42, 5.523, 41.063},
           {"java8-g1-every-option", 77, 5.093, 87.81},
       }) {
    const io::Json pauses = run_of(name)["pauses"];
    EXPECT_EQ(pauses["count"], count) << name;
    EXPECT_NEAR(pauses["max_ms"], longest, 0.0005) << name;
    EXPECT_EQ(pauses["total_ms"], total) << name;
  }
}

TEST(GclogRealLogs, StallsAndSafepointsAreCounted) {
  const io::Json stalls = run_of("zgc-stalls")["allocation_stalls"];
  EXPECT_EQ(stalls["count"], 31);
  EXPECT_EQ(stalls["max_ms"], 18.399);
  EXPECT_EQ(stalls["total_ms"], 303.591);
  EXPECT_EQ(run_of("java8-g1-every-option")["time_to_safepoint"]["count"], 77);
}

}  // namespace
}  // namespace tenure::test
