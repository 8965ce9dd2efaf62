// `tenure histogram`, `why` and `diff` on other projects' real dumps, whose facts are in SOURCES.md beside
// them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "hprof/dump.hpp"
#include "hprof/encoding.hpp"
#include "tool/run_command.hpp"

namespace tenure::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

class SampleDumps : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no " << folder;
  }

  [[nodiscard]] std::string sample(const std::string& name) const { return folder / (name + ".hprof.gz"); }
  static json report(std::vector<std::string> words) {
    words.emplace_back("--json");
    return json::parse(run_tenure(std::move(words)).out);
  }
  [[nodiscard]] json why(const std::string& name, const std::string& target) const {
    return report({"why", sample(name), target});
  }
  [[nodiscard]] std::map<std::string, json> rows_of(const std::string& name) const {
    const json histogram = report({"histogram", sample(name)});
    std::map<std::string, json> rows;
    for (const json& row : histogram["classes"]) rows[row["class"]] = row;
    return rows;
  }
  static std::vector<std::string> references_of(const json& holder) {
    std::vector<std::string> references;
    for (const json& step : holder["chain"]["steps"]) references.push_back(step["reference"]);
    return references;
  }

  std::filesystem::path folder = TENURE_SOURCE_DIR "/../shared/hprof/samples";
};

TEST_F(SampleDumps, HaveTheirKnownCounts) {
  struct Facts {
    const char* name;
    int objects;
    int classes;
    const char* commonest;
    int instances;
  };
  for (const Facts& facts : {Facts{"leak_service_binder", 40'773, 3'645, "java.lang.String", 11'584},
                             {"dialer", 40'116, 3'571, "java.lang.String", 11'556},
                             {"RI", 24'542, 476, "Main$StackSmasher", 20'000},
                             {"sun_jdk6_32bit", 14'917, 1'281, "java.lang.String", 1'835},
                             {"sun_jdk6_30_x64_compressedOops", 3'975, 376, "java.lang.String", 876},
                             {"oracle_jdk7_21_hprofagent", 3'205, 427, "char[]", 860},
                             {"oracle_jdk8_05_x64", 14'637, 603, "char[]", 4'336},
                             {"openjdk_jdk11_04_x64", 186'037, 1'912, "byte[]", 47'599},
                             {"java_pid1884.0001", 11'381, 560, "byte[]", 2'164},
                             {"example-java", 23'961, 504, "byte[]", 7'507},
                             {"test1", 27'725, 972, "byte[]", 8'152},
                             {"O", 82'465 - 2'148, 2'148, "byte[]", 24'196}}) {
    SCOPED_TRACE(facts.name);
    const json histogram = report({"histogram", sample(facts.name), "--sort", "count"});
    EXPECT_EQ(histogram["partial"], false);
    EXPECT_EQ(histogram["count"], facts.objects + facts.classes);
    EXPECT_EQ(histogram["classes"][0]["class"], facts.commonest);
    EXPECT_EQ(histogram["classes"][0]["count"], facts.instances);
  }
}

TEST_F(SampleDumps, SizesWithoutLayoutConstantsAgreeWithTheJvmsOwnHistogram) {
  const std::map<std::string, json> rows = rows_of("sun_jdk6_30_x64_compressedOops");
  std::ifstream lines(folder / "sun_jdk6_30_x64_compressedOops.histogram.txt");
  std::string rank;
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t size = 0;
  int compared = 0;
  while (lines >> rank >> count >> size >> name) {
    // The VM's own objects are not dumped, and it hides fields in a Class.
    const auto row = rows.find(hprof::source_name(name, /*is_cpp=*/false));
    if (row == rows.end() || row->second["count"] != count || name == "java.lang.Class") continue;
    EXPECT_EQ(row->second["shallow_size"], size) << name;
    ++compared;
  }
  EXPECT_GT(compared, 100);
  EXPECT_EQ(rows.at("java.lang.String")["shallow_size"], 28'032);
}

TEST_F(SampleDumps, TheLeakedServicesHangFromAStaticRatherThanFromTheirBinders) {
  const std::string name = "leak_service_binder";
  const json holders = why(name, "LeakyService")["holders"];
  ASSERT_EQ(holders.size(), 2);
  EXPECT_THAT(holders[0]["ids"], UnorderedElementsAre("0xb0fa7cb0", "0xb0f83300"));
  EXPECT_EQ(holders[1]["holder"], "android.app.ActivityThread.mServices");
  EXPECT_THAT(holders[1]["ids"], ElementsAre("0xb0f5cff0"));
  EXPECT_THAT(references_of(why(name, "0xb0fa7cb0")["holders"][0]),
              ElementsAre("leakAllTheBinders", "array", "[1]", "service"));
}

TEST_F(SampleDumps, TheDialer) {
  EXPECT_EQ(report({"histogram", sample("dialer")})["reachable_count"], 42'868);
  const std::map<std::string, json> rows = rows_of("dialer");
  EXPECT_EQ(rows.at("byte[]")["count"], 1'406);
  EXPECT_EQ(rows.at("java.lang.String[]")["count"], 1'396);
  EXPECT_EQ(rows.at("int[][]")["count"], 37);
  EXPECT_EQ(why("dialer", "0xb0edffa0")["holders"][0]["largest"].at("dominator"), nullptr);
  EXPECT_THAT(references_of(why("dialer", "0xb100ca00")["holders"][0]), ElementsAre("sInstance", "mContext"));
}

TEST_F(SampleDumps, ArtsReachableObjectsAreAhats) {
  EXPECT_EQ(report({"histogram", sample("O")})["reachable_count"], 82'185);
}

TEST_F(SampleDumps, TheAgentsChainsAreTenThousandDeep) {
  const json holders = why("RI", "StackSmasher")["holders"];
  ASSERT_EQ(holders.size(), 2);
  for (const json& holder : holders) EXPECT_EQ(holder["largest"]["retained_count"], 10'000);
}

TEST_F(SampleDumps, TheTextbookGraphHasItsKnownDominators) {
  const auto object = [&](char letter) {
    return why("sun_jdk6_32bit", std::string("DominatorTestData$") + letter)["holders"][0]["largest"];
  };
  EXPECT_EQ(object('R')["retained_count"], 13);
  EXPECT_EQ(object('R')["retained_size"], 224);
  std::string dominators;
  for (const char letter : std::string("ABCDEFGHIJKL"))
    dominators += object(letter)["dominator"]["class"].get<std::string>().back();
  EXPECT_EQ(dominators, "RRRRRCCRRGRD");
}

TEST_F(SampleDumps, TwoDumpsInOneFileDiffer) {
  const std::string file = sample("oracle_jdk7_21_hprofagent");
  const json second = report({"histogram", file, "--dump", "2"});
  EXPECT_EQ(second["count"], 3'236 + 429);
  const json count = report({"diff", file, file, "--after-dump", "2"})["reachable_count"];
  EXPECT_EQ(count["after"], second["reachable_count"]);
  EXPECT_NE(count["change"], 0);
}

TEST_F(SampleDumps, TheHugeArrayIsGarbage) {
  EXPECT_THAT(why("java_pid1884.0001", "0xe0d00000")["unreachable_ids"], ElementsAre("0xe0d00000"));
}

TEST_F(SampleDumps, TheVehiclesHaveTheirMakes) {
  const hprof::Dump dump(std::filesystem::path(sample("example-java")));
  std::vector<std::optional<std::string>> makes;
  for (const hprof::Node vehicle : dump.instances_of("com.example.cars.Vehicle")) {
    if (const auto make = dump.object_field(vehicle, "make", "com.example.cars.Vehicle"))
      makes.push_back(dump.text_of(*make));
  }
  EXPECT_THAT(makes, UnorderedElementsAre("Axes", "Fånark", "Lolvo", "Toy Yoda", "Stretch"));
  EXPECT_EQ(why("test1", "MyTask")["count"], 2);
}

}  // namespace
}  // namespace tenure::test
