// `tenure leaks` on real dumps of java/HolderScenarios.java, java/ThreadScenarios.java and java/Shop.java.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jvm_dump.hpp"

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::UnorderedElementsAre;

using HiddenHolders = JvmDump;

TEST_F(HiddenHolders, SmallObjectsInAnArrayOfTheirOwnType) {
  const auto report = report_on("Readings");
  ASSERT_THAT(summary_of(report), ElementsAre("accumulation: 1 Readings$Reading[], cut static Readings.log"));
  EXPECT_EQ(report["suspects"][0]["title"], "Readings$Reading[] accumulates Readings$Reading");
  EXPECT_EQ(report["unexplained"], nullptr);
  EXPECT_EQ(report["out_of_memory"], nullptr);
}

TEST_F(HiddenHolders, ATimersTasksAreSignedWithItsField) {
  const auto report = report_on("Alarms");
  ASSERT_THAT(signatures_of(report), ElementsAre("accumulation java.util.TaskQueue in static Alarms.clock"));
  EXPECT_EQ(report["suspects"][0]["title"], "java.util.TaskQueue accumulates Alarms");
}

TEST_F(HiddenHolders, CancelledTasksInAWrappedExecutor) {
  EXPECT_THAT(signatures_of(report_on("Deadlines")),
              ElementsAre(testing::EndsWith("$DelayedWorkQueue in static Deadlines.watchdog")));
}

TEST_F(HiddenHolders, WhatAClassValueHoldsIsAliveWithOrWithoutACollection) {
  for (const char* flag : {"-Dgarbage=false", "-Dgarbage=true"}) {
    std::filesystem::remove(dump);
    const auto report = report_on("PerClass", {flag});
    ASSERT_EQ(report["suspects"].size(), 1) << flag;
    EXPECT_THAT(report["suspects"][0]["title"].get<std::string>(), testing::EndsWith("accumulates Session"));
    EXPECT_EQ(report["suspects"][0]["chain"]["root"]["kind"], "class_value");
  }
}

TEST_F(HiddenHolders, WhatAClassValueHoldsForADeadClassIsNoSuspect) {
  const auto report = report_on("PerDeadClass", {"-Dgarbage=true", "-Xmn100m"});
  EXPECT_GT(report["totals"]["size"], 2000 * 4096);
  EXPECT_THAT(summary_of(report), IsEmpty());
}

TEST_F(HiddenHolders, AQueueWithAnEmptyHeadIsNamedByItsTasks) {
  const auto report = report_on("QueuedJobs");
  ASSERT_EQ(report["suspects"].size(), 1);
  EXPECT_EQ(report["suspects"][0]["title"],
            "java.util.concurrent.LinkedBlockingQueue accumulates QueuedJobs$Job");
}

TEST_F(HiddenHolders, ACleaningActionThatAloneHoldsItsObject) {
  const auto report = report_on("Cleaned");
  ASSERT_THAT(summary_of(report),
              ElementsAre("cleaner_pin: 15 Cleaned$Connection$Closer, cut Cleaned$Connection$Closer.this$0"));
  EXPECT_EQ(report["suspects"][0]["title"], "Cleaned$Connection pinned by its cleaning action");
}

TEST_F(HiddenHolders, AHeapThatNoSuspectExplainsShowsItsLargestParts) {
  const auto report = report_on("Scattered");
  EXPECT_THAT(summary_of(report), IsEmpty());
  EXPECT_EQ(report["unexplained"]["size"], report["totals"]["reachable_size"]);
  EXPECT_EQ(report["unexplained"]["classes"][0]["largest"]["class"], "Scattered$Part");
  EXPECT_THAT(run_tenure({"leaks", dump}).out,
              AllOf(HasSubstr("100% of what is reachable"), HasSubstr("1.4 MiB  Scattered$Part 0x")));
}

TEST_F(HiddenHolders, StoppedLoadersAreSuspectsAndTheRunningOneIsNot) {
  EXPECT_THAT(
      summary_of(report_on("Redeployed")),
      UnorderedElementsAre("stopped_class_loader: 1 java.net.URLClassLoader, cut static Redeployed.listeners",
                           "stopped_class_loader: 1 org.apache.catalina.loader.WebappClassLoaderBase, cut "
                           "the value of the ThreadLocal static Redeployed.context"));
}

using PageOfADump = JvmDump;

TEST_F(PageOfADump, IsAsPrivateAsTheDumpIfItQuotesIt) {
  namespace fs = std::filesystem;
  ASSERT_EQ(run_scenario("Readings").status, 0);
  fs::permissions(dump, fs::perms::owner_read);
  const auto permissions_with = [&](const std::string& option) {
    const std::string page = folder.path("page.html");
    run_program(
        {"sh", "-c", R"(umask 022; "$0" leaks "$1" --html "$2" $3)", TENURE_COMMAND, dump, page, option});
    return fs::status(page).permissions();
  };
  EXPECT_EQ(permissions_with(""), fs::perms{0600});
  EXPECT_EQ(permissions_with("--no-contents"), fs::perms{0644});
}

using ThreadLeaks = JvmDump;

TEST_F(ThreadLeaks, ThreadsThatNeverEnd) {
  const auto report = report_on("Heartbeats");
  ASSERT_THAT(summary_of(report), ElementsAre("leaked_threads: 320 java.lang.Thread, cut nothing"));
  EXPECT_EQ(report["suspects"][0]["title"], "320 threads named heartbeat-N");
  EXPECT_THAT(report["suspects"][0]["stack"].get<std::vector<std::string>>(),
              Contains(StartsWith("Waiting.")));
}

TEST_F(ThreadLeaks, StuckTasksInAPoolWithoutBound) {
  EXPECT_THAT(signatures_of(report_on("StuckTasks")), ElementsAre("leaked_threads pool-N-thread-N"));
}

TEST_F(ThreadLeaks, ALargeBoundedPoolIsHealthy) { EXPECT_THAT(summary_of(report_on("BusyPool")), IsEmpty()); }

TEST_F(ThreadLeaks, ExecutorsThatAreNeverShutDown) {
  EXPECT_THAT(summary_of(report_on("PoolPerRequest")),
              ElementsAre("leaked_executors: 110 java.util.concurrent.ThreadPoolExecutor, cut nothing"));
}

TEST_F(ThreadLeaks, ExecutorsThatEachHaveANameOfTheirOwn) {
  const auto report = report_on("PoolPerClient");
  ASSERT_THAT(signatures_of(report), ElementsAre("leaked_executors java.util.concurrent.ThreadPoolExecutor"));
  EXPECT_EQ(report["suspects"][0]["count"], 310);
}

TEST_F(ThreadLeaks, ALeakingThreadLocalIsNamedHoweverManyThreadsShareIt) {
  for (const auto& [scenario, threads] : {std::pair("Traces", "1"), {"SharedTraces", "40"}}) {
    std::filesystem::remove(dump);
    const auto report = report_on(scenario);
    ASSERT_THAT(summary_of(report),
                ElementsAre(std::string("accumulation: ") + threads +
                            " java.util.ArrayDeque, cut the value of the ThreadLocal static Traces.spans"));
    EXPECT_EQ(report["suspects"][0]["thread_local"], "static Traces.spans");
  }
}

TEST_F(ThreadLeaks, TheThreadThatRanOutOfMemoryAndTheApplicationsLocal) {
  const auto report =
      report_on("Export", {"-Xmx32m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=" + dump});
  const auto& failure = report["out_of_memory"];
  EXPECT_EQ(failure["thread"], "exporter");
  EXPECT_THAT(failure["stack"][0].get<std::string>(), StartsWith("java.lang.OutOfMemoryError.<init>"));
  EXPECT_THAT(failure["frame"].get<std::string>(), StartsWith("Export.render(ThreadScenarios.java:"));
  ASSERT_EQ(failure["locals"].size(), 1);
  EXPECT_EQ(failure["locals"][0]["frame"], failure["frame"]);
  EXPECT_EQ(failure["locals"][0]["object"]["class"], "java.lang.StringBuilder");
  EXPECT_THAT(signatures_of(report), ElementsAre("accumulation byte[] in a local variable of Export.render"));
  EXPECT_THAT(run_tenure({"leaks", dump}).out, HasSubstr("\"exporter\" ran out of memory in Export.render("));
}

TEST_F(ThreadLeaks, AThreadWithoutANameIsKnownByItsNumber) {
  const CommandResult java = run_scenario(
      "NamelessExport", {"-Xmx32m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=" + dump});
  const std::string name = leaks_report(dump)["out_of_memory"]["thread"];
  EXPECT_THAT(java.out, StartsWith("thread " + name + "\n"));
}

TEST_F(ThreadLeaks, ParkedVirtualThreadsAreASuspectOrAWarning) {
  const CommandResult java = run_scenario("ParkedRequests");
  if (java.err.find("NoSuchMethodException") != std::string::npos) GTEST_SKIP() << "this JDK has none";
  const auto report = leaks_report(dump);
  if (report["warnings"].empty()) {
    EXPECT_THAT(summary_of(report), Contains(StartsWith("accumulation: 2000 Session, cut a local variable")));
  } else {
    EXPECT_THAT(report["warnings"][0].get<std::string>(), HasSubstr("2,000 parked virtual threads"));
    EXPECT_EQ(report["unreachable"]["classes"][0]["largest"]["class"], "Session");
  }
}

using TwoDumps = JvmDump;

TEST_F(TwoDumps, WhatGrewIsSuspectAndALargerCacheIsNot) {
  const std::string earlier = folder.path("earlier.hprof");
  ASSERT_EQ(run_scenario("Shop", {}, {earlier}).status, 0);
  const std::string cache = "accumulation java.util.LinkedHashMap in static Shop.cache";
  EXPECT_THAT(signatures_of(leaks_report(dump)), ElementsAre(cache));

  const auto report = leaks_report(dump, {"--since", earlier});
  EXPECT_THAT(signatures_of(report), ElementsAre("accumulation java.util.ArrayList in static Shop.receipts",
                                                 "accumulation java.util.ArrayList in Shop$Customer.visits",
                                                 "accumulation Shop$Event in static Shop.latest"));
  EXPECT_THAT(signatures_of(report, "steady"), ElementsAre(cache));
  const auto& events = report["suspects"][2];
  EXPECT_EQ(events["before"]["retained_size"], 16'000 * 24);
  EXPECT_EQ(events["retained_size"], 32'000 * 24);

  EXPECT_EQ(run_tenure({"leaks", dump, "--since", earlier, "--fail-on-leak"}).status, 1);
  EXPECT_EQ(run_tenure({"leaks", earlier, "--since", dump, "--fail-on-leak"}).status, 0);
  EXPECT_THAT(run_tenure({"leaks", dump, "--since", dump}).out,
              AllOf(HasSubstr("No leak suspects"), HasSubstr("Not grown since"), HasSubstr(cache)));
}

TEST_F(TwoDumps, FewThreadsAndExecutorsAreSuspectIfTheyMultiply) {
  const std::string earlier = folder.path("earlier.hprof");
  ASSERT_EQ(run_scenario("Reconnects", {}, {earlier}).status, 0);
  EXPECT_THAT(signatures_of(leaks_report(dump)), IsEmpty());
  EXPECT_THAT(signatures_of(leaks_report(dump, {"--since", dump})), IsEmpty());

  const auto report = leaks_report(dump, {"--since", earlier});
  EXPECT_THAT(
      signatures_of(report),
      UnorderedElementsAre("leaked_threads reader",
                           "leaked_executors java.util.concurrent.ThreadPoolExecutor pool-N-thread-N"));
  for (const auto& suspect : report["suspects"])
    EXPECT_EQ(suspect["count"], 2 * suspect["before"]["count"].get<int>());
}

}  // namespace
}  // namespace tenure::test
