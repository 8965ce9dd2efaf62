// `tenure leaks` on other projects' real dumps, whose facts are in SOURCES.md beside them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "leaks_report.hpp"
#include "run_command.hpp"

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class SampleLeaks : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no " << folder;
  }

  [[nodiscard]] std::filesystem::path sample(const std::string& name) const {
    return folder / (name + ".hprof.gz");
  }

  static std::vector<std::string> references_of(const nlohmann::json& chain) {
    std::vector<std::string> references;
    for (const auto& step : chain.at("steps")) references.push_back(step.at("reference"));
    return references;
  }

  std::filesystem::path folder = TENURE_SOURCE_DIR "/../shared/hprof/samples";
};

TEST_F(SampleLeaks, TwoServicesLeakThroughTheirBindersAndTheRunningOneDoesNot) {
  const auto report = leaks_report(sample("leak_service_binder"));
  ASSERT_THAT(summary_of(report),
              ElementsAre("android_service: 2 com.example.leakcanary.LeakyService, cut static "
                          "com.example.leakcanary.LeakyService.leakAllTheBinders"));
  const auto& suspect = report["suspects"][0];
  const std::vector<std::string> ids{suspect["objects"][0]["id"], suspect["objects"][1]["id"]};
  EXPECT_THAT(ids, testing::UnorderedElementsAre("0xb0fa7cb0", "0xb0f83300"));
  EXPECT_THAT(references_of(suspect["chain"]),
              ElementsAre("leakAllTheBinders", "array", ids[0] == "0xb0fa7cb0" ? "[1]" : "[0]", "service"));
}

TEST_F(SampleLeaks, AStoppedServiceLeaksThroughASingleton) {
  const auto report = leaks_report(sample("dialer"));
  ASSERT_EQ(report["suspects"].size(), 1);
  const auto& suspect = report["suspects"][0];
  EXPECT_EQ(suspect["objects"][0]["id"], "0xb100ca00");
  EXPECT_THAT(references_of(suspect["chain"]), ElementsAre("sInstance", "mContext"));
  EXPECT_THAT(suspect["cut"]["reference"].get<std::string>(),
              testing::EndsWith("DefaultVoicemailNotifier.mContext"));
}

TEST_F(SampleLeaks, AHugeArrayThatIsGarbageIsNoLeak) {
  const auto report = leaks_report(sample("java_pid1884.0001"));
  EXPECT_GT(report["totals"]["size"], 521'141'248);
  EXPECT_THAT(summary_of(report), IsEmpty());
}

TEST_F(SampleLeaks, ASmallDirectBufferIsCountedButNotSuspect) {
  const auto report = leaks_report(sample("test1"));
  EXPECT_EQ(report["totals"]["native_buffer_size"], 8192);
  EXPECT_THAT(summary_of(report), IsEmpty());
}

TEST_F(SampleLeaks, ArtsNativePeersAreCounted) {
  const auto report = leaks_report(sample("O"));
  EXPECT_EQ(report["producer"], "android");
  EXPECT_EQ(report["totals"]["native_buffer_size"], 50'200);
}

TEST_F(SampleLeaks, OrdinaryJvmsRaiseNoAlarm) {
  for (const char* name : {"sun_jdk6_32bit", "sun_jdk6_30_x64_compressedOops", "oracle_jdk7_21_hprofagent",
                           "oracle_jdk8_05_x64", "example-java", "O"})
    EXPECT_THAT(summary_of(leaks_report(sample(name))), IsEmpty()) << name;
}

}  // namespace
}  // namespace tenure::test
