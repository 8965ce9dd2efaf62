// `tenure leaks` and `tenure histogram` on real dumps, which the `java` on PATH makes of java/Scenarios.java.
#include <map>
#include <sstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jvm_dump.hpp"

namespace tenure::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

using JvmLeaks = JvmDump;

TEST_F(JvmLeaks, AHealthyHeapGetsAShortReport) {
  const auto report = report_on("Healthy");
  EXPECT_THAT(summary_of(report), IsEmpty());
  EXPECT_GE(report["totals"]["native_buffer_size"], 1 << 20);
  EXPECT_LT(report["totals"]["native_buffer_size"], 2 << 20) << "slices and freed buffers own nothing";
  EXPECT_GE(report["unreachable"]["classes"][0]["size"], 8 << 20) << "the softly held cache";

  const CommandResult text = run_tenure({"leaks", "--fail-on-leak", dump});
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, HasSubstr("No leak suspects"));
  EXPECT_LE(std::ranges::count(text.out, '\n'), 5);
}

TEST_F(JvmLeaks, AStaticListOfTwoMegabytes) {
  const auto report = report_on("StaticList");
  ASSERT_THAT(summary_of(report),
              ElementsAre("accumulation: 1 java.util.ArrayList, cut static StaticList.sessions"));
  EXPECT_EQ(report["suspects"][0]["title"], "java.util.ArrayList accumulates Session");
  EXPECT_NEAR(report["suspects"][0]["retained_size"].get<double>(), 500 * 4096, 500 * 50);

  EXPECT_EQ(run_tenure({"leaks", dump}).status, 0);
  EXPECT_EQ(run_tenure({"leaks", "--fail-on-leak", dump}).status, 1);
  EXPECT_EQ(run_tenure({"leaks", "--fail-on-leak", "--json", dump}).status, 1);
}

TEST_F(JvmLeaks, AListInALocalVariableIsCutAtItsFrame) {
  EXPECT_THAT(summary_of(report_on("LocalList")),
              ElementsAre(HasSubstr(
                  "1 java.util.ArrayList, cut a local variable of LocalList.gather(Scenarios.java:")));
}

TEST_F(JvmLeaks, AListOfAFewLargeArraysIsOneSuspect) {
  EXPECT_THAT(summary_of(report_on("FewLargeArrays")),
              ElementsAre("accumulation: 1 java.util.ArrayList, cut static FewLargeArrays.chunks"));
}

TEST_F(JvmLeaks, AMapIsCutAtTheApplicationsField) {
  const auto report = report_on("NestedMap");
  ASSERT_THAT(summary_of(report), ElementsAre("accumulation: 1 java.util.HashMap, cut NestedMap.byId"));
  EXPECT_EQ(report["suspects"][0]["title"], "java.util.HashMap accumulates Session");
}

TEST_F(JvmLeaks, ALinkedStructureIsReportedAtItsHead) {
  EXPECT_THAT(summary_of(report_on("History")),
              ElementsAre("accumulation: 1 History, cut static History.latest"));
}

TEST_F(JvmLeaks, InstancesThatNoCollectionDominatesAddUp) {
  EXPECT_THAT(summary_of(report_on("SharedInstances")),
              ElementsAre("accumulation: 1000 Session, cut static SharedInstances.snapshot"));
}

TEST_F(JvmLeaks, WatchedObjectsAreGroupedAndHideWhatTheyHold) {
  const auto report = report_on("Watched");
  ASSERT_THAT(summary_of(report), ElementsAre("watched_object: 3 Screen, cut static Watched.listeners"));
  EXPECT_EQ(report["suspects"][0]["title"], "Watched Screen \"\x1b[2J</script>é\"");
  EXPECT_THAT(run_tenure({"leaks", dump}).out, Not(HasSubstr("\x1b")));
}

TEST_F(JvmLeaks, AStaleThreadLocal) {
  EXPECT_THAT(
      summary_of(report_on("StaleThreadLocal")),
      ElementsAre("stale_thread_local: 1 Session, cut java.lang.ThreadLocal$ThreadLocalMap$Entry.value"));
}

TEST_F(JvmLeaks, AThreadLocalThatOnlyItsOwnValueHolds) {
  EXPECT_THAT(
      summary_of(report_on("PinnedThreadLocal")),
      ElementsAre(
          "thread_local_pin: 1 PinnedThreadLocal, cut java.lang.ThreadLocal$ThreadLocalMap$Entry.value"));
}

TEST_F(JvmLeaks, PinnedKeysAreNotAlsoAnAccumulation) {
  EXPECT_THAT(summary_of(report_on("PinnedKeys")), ElementsAre("weak_hash_map_pin: 1000 Pin, cut Pin.key"));
}

TEST_F(JvmLeaks, AFinalizerBacklogNamesTheBlockingFrame) {
  const auto report = report_on("Backlog");
  ASSERT_THAT(summary_of(report), ElementsAre("finalizer_backlog: 2000 Backlog, cut nothing"));
  const auto& suspect = report["suspects"][0];
  EXPECT_THAT(suspect["reason"].get<std::string>(), HasSubstr("Backlog.finalize(Scenarios.java:"));
  EXPECT_THAT(suspect["stack"].get<std::vector<std::string>>(),
              Contains(HasSubstr("acquireUninterruptibly")));
  EXPECT_GE(suspect["retained_size"], 2000 * 1024);
}

TEST_F(JvmLeaks, DuplicatedClassLoaders) {
  const auto report = report_on("Loaders");
  ASSERT_THAT(summary_of(report),
              ElementsAre("class_loader: 4 java.net.URLClassLoader, cut static Loaders.registry"));
  EXPECT_GE(report["suspects"][0]["retained_size"], 4 * 100'000);
}

TEST_F(JvmLeaks, LargeDirectBuffers) {
  const auto report = report_on("DirectBuffers");
  ASSERT_THAT(summary_of(report),
              ElementsAre("native_buffers: 16 java.nio.DirectByteBuffer, cut static DirectBuffers.pool"));
  EXPECT_EQ(report["suspects"][0]["native_size"], 64 << 20);
}

TEST_F(JvmLeaks, DirectBuffersAreCutWhereTheirOwnersGather) {
  EXPECT_THAT(summary_of(report_on("Connections")),
              ElementsAre("native_buffers: 16 java.nio.DirectByteBuffer, cut static Connections.open"));
}

TEST_F(JvmLeaks, ForgottenTasksAreCutAtTheirQueueAndNotAtTheThread) {
  EXPECT_THAT(summary_of(report_on("ForgottenTasks")),
              ElementsAre(testing::EndsWith("cut java.util.concurrent.ThreadPoolExecutor.workQueue")));
}

TEST_F(JvmLeaks, AndroidStandIns) {
  EXPECT_THAT(summary_of(report_on("AndroidApp")),
              UnorderedElementsAre(
                  "android_activity: 1 AndroidApp$Closed, cut static AndroidApp.activity",
                  "android_service: 1 AndroidApp$Stopped, cut static AndroidApp.service",
                  "android_fragment: 1 AndroidApp$Removed, cut static AndroidApp.fragment",
                  "android_view: 1 AndroidApp$Banner, cut static AndroidApp.view",
                  "android_context: 1 android.content.ContextWrapper, cut static AndroidApp.context"));
}

TEST_F(JvmLeaks, ATruncatedHealthyDumpRaisesNoAlarm) {
  ASSERT_EQ(run_scenario("Healthy").status, 0);
  const std::uintmax_t size = std::filesystem::file_size(dump);
  for (const std::uintmax_t lost : {size / 100, size / 10, size / 2, size * 3 / 4}) {
    std::filesystem::resize_file(dump, size - lost);
    const auto report = leaks_report(dump);
    EXPECT_EQ(report["partial"], true);
    EXPECT_THAT(summary_of(report), IsEmpty()) << lost;
  }
}

class JvmHistogram : public JvmLeaks, public testing::WithParamInterface<std::string> {};

TEST_P(JvmHistogram, AgreesWithJcmd) {
  const CommandResult java = run_scenario("Layouts", {GetParam()});
  if (java.err.find("Unrecognized VM option") != std::string::npos) GTEST_SKIP() << java.err;
  ASSERT_EQ(java.status, 0) << java.err;

  using Histogram = std::map<std::string, std::pair<std::uint64_t, std::uint64_t>>;
  Histogram expected;
  std::istringstream lines(java.out);
  for (std::string line; std::getline(lines, line);) {
    std::string rank;
    std::string name;
    Histogram::mapped_type figures;
    std::istringstream(line) >> rank >> figures.first >> figures.second >> name;
    if (name.starts_with("[L")) name = name.substr(2, name.size() - 3) + "[]";
    if (name.starts_with("Layouts$")) expected[name] = figures;
  }
  ASSERT_EQ(expected.size(), 5) << java.out;

  Histogram actual;
  const auto report = nlohmann::json::parse(run_tenure({"histogram", "--json", dump}).out);
  for (const auto& row : report.at("classes"))
    if (const std::string name = row.at("class"); name.starts_with("Layouts$") && row.at("count") != 0)
      actual[name] = {row.at("count"), row.at("shallow_size")};
  EXPECT_EQ(actual, expected);
}

INSTANTIATE_TEST_SUITE_P(Layouts, JvmHistogram,
                         testing::Values("-XX:+UseCompressedOops", "-XX:-UseCompressedOops",
                                         "-XX:+UseCompactObjectHeaders"));

}  // namespace
}  // namespace tenure::test
