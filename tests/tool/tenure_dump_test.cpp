// What other programs read in Tenure's own dumps of tenure_dumps/sample_heap.cpp.
#include <array>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <tenure/tenure.hpp>

#include "support/temporary_directory.hpp"
#include "tool/run_command.hpp"

namespace tenure::test {

struct Wide {
  std::array<Field<Wide>, 5000> slots;  // more than a class in a dump may have
  TENURE_FIELDS(slots)
};

namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::StartsWith;

using Counts = std::map<std::string, std::pair<int, int>>;  // all, and the strongly reachable

const std::string folder = TENURE_SOURCE_DIR "/tests/tool/tenure_dumps/";

const Counts sample_counts{
    {"sample::App", {1, 1}},    {"sample::Node", {100, 100}},    {"sample::Screen", {3, 3}},
    {"sample::Cached", {1, 0}}, {"sample::Key", {1, 1}},         {"sample::Value", {2, 2}},
    {"sample::Pinned", {1, 1}}, {"sample::Interpreted", {1, 1}}, {"sample::Local", {1, 1}},
    {"tenure::String", {1, 1}}, {"tenure::Watch", {1, 1}}};

class TenureDump : public testing::Test {
 protected:
  void dump_the_sample() const { ASSERT_EQ(run_program({SAMPLE_HEAP, file}).status, 0); }

  json ask(const std::string& command, const std::string& target = "") const {
    std::vector<std::string> arguments{command, "--json", file};
    if (!target.empty()) arguments.push_back(target);
    const CommandResult result = run_tenure(arguments);
    EXPECT_EQ(result.err, "");
    return json::parse(result.out);
  }

  std::map<std::string, json> histogram() const {
    const json answer = ask("histogram");
    std::map<std::string, json> rows;
    for (const json& row : answer.at("classes")) rows[row.at("class")] = row;
    return rows;
  }

  // Without the classes themselves, which VisualVM does not count.
  Counts counts() const {
    Counts found;
    for (const auto& [name, row] : histogram()) found[name] = {row.at("count"), row.at("reachable_count")};
    found.erase("java.lang.Class");
    return found;
  }

  // The root's name, and then each reference.
  std::vector<std::string> chain_to(const std::string& target) const {
    const json chain = ask("why", target).at("holders").at(0).at("chain");
    std::vector<std::string> words{chain.at("root").at("name").get<std::string>()};
    for (const json& step : chain.at("steps")) words.push_back(step.at("reference"));
    return words;
  }

  const TemporaryDirectory directory;
  std::string file = directory.path("heap.hprof");
};

// A fresh dump, and one from each release that changed the format. Never rewrite those.
class SampleDump : public TenureDump, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam().empty()) return dump_the_sample();
    file = folder + GetParam();
  }
};

INSTANTIATE_TEST_SUITE_P(Fresh, SampleDump, testing::Values(""));
INSTANTIATE_TEST_SUITE_P(Stored, SampleDump, testing::Values("tenure-0.1.hprof"));

TEST_P(SampleDump, HasEachLiveObjectAndNoGarbage) {
  EXPECT_THAT(counts(), IsSupersetOf(sample_counts));
  EXPECT_FALSE(counts().contains("sample::Garbage"));
}

TEST_P(SampleDump, HasTrueSizes) {
  auto rows = histogram();
  EXPECT_EQ(rows["sample::Node"].at("shallow_size"), 100 * (8 + 16));
  EXPECT_EQ(rows["tenure::Array<double>"].at("shallow_size"), 16 + (10 * 8));
  EXPECT_EQ(rows["byte[]"].at("shallow_size"), 0);
}

TEST_P(SampleDump, NamesRootsAndFields) {
  EXPECT_THAT(chain_to("Value"),
              ElementsAre("Root sample::app", "key", "<value for this key>", StartsWith("[")));
  EXPECT_THAT(chain_to("Interpreted"), ElementsAre("the RootSource 'interpreter'"));
  EXPECT_THAT(chain_to("Pinned"), ElementsAre(StartsWith("a Pin in native memory")));
  EXPECT_THAT(chain_to("Local"), ElementsAre("a Root on a stack"));
  for (const char* target : {"Value", "Interpreted", "Pinned", "Local"})
    EXPECT_THAT(ask("why", target).dump(), testing::Not(testing::ContainsRegex("tenure::roots|java|sticky")));
}

TEST_P(SampleDump, ShowsTheWatchedLeak) {
  const json report = ask("leaks");
  EXPECT_EQ(report.at("producer"), "tenure");
  EXPECT_THAT(report.dump(), testing::Not(testing::HasSubstr("tenure::roots")));
  EXPECT_THAT(report.at("warnings"), IsEmpty());
  ASSERT_EQ(report.at("suspects").size(), 1U);
  const json& suspect = report.at("suspects").at(0);
  EXPECT_THAT(suspect.at("title").get<std::string>(), testing::HasSubstr("sample::Screen \"settings\""));
  EXPECT_THAT(suspect.at("cut").at("reference").get<std::string>(), testing::EndsWith("App::listeners"));
}

TEST_F(TenureDump, VisualVmCountsTheSameObjects) {
  if (!std::filesystem::exists(VISUALVM_HEAP_JAR)) GTEST_SKIP() << "VisualVM is not installed";
  dump_the_sample();
  const CommandResult result =
      run_program({"java", "-cp", VISUALVM_HEAP_JAR, folder + "VisualVmCounts.java", file});
  ASSERT_EQ(result.status, 0) << result.err;

  Counts theirs;
  std::istringstream lines(result.out);
  std::pair<int, int> count;
  for (std::string name; std::getline(lines >> count.first >> count.second >> std::ws, name);) {
    if (count.first != 0) theirs[name] = count;
  }
  EXPECT_THAT(theirs, IsSupersetOf(sample_counts));
  EXPECT_EQ(theirs, counts());
}

// Larger than the writer's buffer, than a segment, and than a class.
TEST_F(TenureDump, HoldsLargeObjectsAndManyRoots) {
  const Heap heap(Options::parse("-Xmx64m"));
  const Root bytes = make_array<char>(3'000'000);
  const Root texts = make_array<Field<String>>(200'000);
  for (Field<String>& text : *texts) text = make_string("text");
  const Root wide = make<Wide>();
  wide->slots.back() = make<Wide>();
  std::vector<Root<Array<int>>> roots(10'000);
  for (Root<Array<int>>& root : roots) root = make_array<int>(2);
  dump_heap(file);

  auto rows = histogram();
  EXPECT_EQ(rows["tenure::Array<char>"].at("reachable_size"), 16 + 3'000'000);
  EXPECT_EQ(rows["tenure::String"].at("reachable_count"), 200'000);
  EXPECT_EQ(rows["tenure::test::Wide"].at("reachable_size"), 2 * (8 + sizeof(Wide)));
  EXPECT_EQ(rows["tenure::Array<int>"].at("reachable_count"), 10'000);
}

TEST_F(TenureDump, OutOfMemoryLeavesADumpThatShowsWhatFilledTheHeap) {
  const Heap heap(Options::parse("-Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=" + file));
  const Root hoard = make<Vector<Field<Array<char>>>>();
  hoard->reserve(10'000);  // or it might be the vector that fails, with one more array in hand
  EXPECT_THROW(while (true) hoard->push_back(make_array<char>(1000)), OutOfMemory);
  EXPECT_EQ(histogram()["tenure::Array<char>"].at("reachable_count"), hoard->size());
  EXPECT_THAT(ask("leaks").at("suspects"), testing::SizeIs(1));
}

}  // namespace
}  // namespace tenure::test
