// `tenure gclog` on logs that Tenure and HotSpot have just written, and its --html file.
#include <filesystem>
#include <regex>
#include <string>
#include <tenure/tenure.hpp>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/temporary_directory.hpp"
#include "tool/run_command.hpp"

namespace tenure::test {
namespace {

using testing::HasSubstr;

class GclogCommand : public testing::Test {
 protected:
  // Thirty rounds that each allocate 1 MiB and end in a full collection.
  void write_tenure_log(bool keeps_everything) const {
    const Heap heap(Options::parse("-Xmx128m -Xlog:gc*:file=" + log + ":none"));
    std::vector<Root<String>> kept;
    for (int round = 0; round < 30; ++round) {
      if (!keeps_everything) kept.clear();
      kept.push_back(make_string(std::string(1 << 20, 'x')));
      collect();
    }
  }

  void write_short_log() const { directory.write("gc.log", "[1.0s] GC(0) Pause Full 9M->1M(20M) 1.5ms\n"); }

  nlohmann::json report_on(const std::string& name) const {
    const CommandResult result = run_tenure({"gclog", "--json", directory.path(name)});
    EXPECT_EQ(result.status, 0) << result.err;
    return nlohmann::json::parse(result.out);
  }

  auto count_files() const {
    return std::distance(std::filesystem::directory_iterator(directory.path()), {});
  }

  TemporaryDirectory directory;
  std::string log = directory.path("gc.log");
  std::string page = directory.path("gc.html");
};

TEST_F(GclogCommand, FailsOnALeakOnlyIfAsked) {
  write_tenure_log(/*keeps_everything=*/true);
  const CommandResult result = run_tenure({"gclog", log});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("keeps growing: from"));
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(run_tenure({"gclog", "--fail-on-leak", log}).status, 1);
}

TEST_F(GclogCommand, PassesAHealthyHeap) {
  write_tenure_log(/*keeps_everything=*/false);
  EXPECT_EQ(report_on("gc.log")["runs"][0]["growth"]["verdict"], "steady");
  EXPECT_EQ(run_tenure({"gclog", "--fail-on-leak", log}).status, 0);
}

TEST_F(GclogCommand, ReadsALogOfTheFirstRelease) {
  std::filesystem::copy_file(TENURE_SOURCE_DIR "/tests/tool/logs/tenure-0.1.0.log", log);
  const nlohmann::json report = report_on("gc.log");
  EXPECT_EQ(report["warnings"], nlohmann::json::array());
  ASSERT_EQ(report["runs"].size(), 1);
  const nlohmann::json& run = report["runs"][0];
  EXPECT_EQ(run["collector"], "Serial");
  EXPECT_EQ(run["collections"], 16);
  EXPECT_EQ(run["pauses"]["count"], 16);
  EXPECT_EQ(run["pauses"]["total_ms"], 13.265);
  EXPECT_EQ(run["allocated_size"], 77 << 20);
  EXPECT_EQ(run["growth"]["verdict"], "growing");
}

TEST_F(GclogCommand, ListsStallsApartFromPauses) {
  EXPECT_THAT(run_tenure({"gclog", TENURE_SOURCE_DIR "/tests/tool/logs/zgc-stalls.log.gz"}).out,
              testing::ContainsRegex("Other waits.*\nAllocation stalls +31 +303.591 .* 18.399\n"));
}

TEST_F(GclogCommand, ReadsGzip) {
  write_short_log();
  ASSERT_EQ(run_program({"gzip", "--keep", log}).status, 0);
  EXPECT_EQ(report_on("gc.log.gz")["runs"], report_on("gc.log")["runs"]);
}

TEST_F(GclogCommand, ReadsWhatIsLeftOfCutGzipAndRefusesDamage) {
  write_short_log();
  const std::string packed = run_program({"gzip", "--stdout", log}).out;
  const std::string without_checksum = packed.substr(0, packed.size() - 8);
  directory.write("cut.gz", without_checksum);
  EXPECT_EQ(report_on("cut.gz")["runs"], report_on("gc.log")["runs"]);
  EXPECT_THAT(report_on("cut.gz")["warnings"].dump(), HasSubstr("cut short"));

  directory.write("damaged.gz", without_checksum + "12345678");
  EXPECT_THAT(run_tenure({"gclog", directory.path("damaged.gz")}).err,
              HasSubstr("damaged gzip data (incorrect data check)"));
}

TEST_F(GclogCommand, ReadsEachOfHotSpotsCollectors) {
  ASSERT_EQ(
      run_program({"javac", "-d", directory.path(), TENURE_SOURCE_DIR "/tests/tool/java/Churn.java"}).status,
      0);
  for (const std::string collector : {"Serial", "Parallel", "G1", "Z", "Shenandoah"}) {
    SCOPED_TRACE(collector);
    const CommandResult java =
        run_program({"java", "-Xmx64m", "-XX:+Use" + collector + "GC", "-cp", directory.path(),
                     "-Xlog:gc*,safepoint:stdout:t,um,p,l,tg",
                     "-Xlog:gc,gc+phases:file=" + log + ":uptimenanos:filecount=0", "Churn"});
    ASSERT_EQ(java.status, 0) << java.out << java.err;
    directory.write("console.log", java.out);

    const nlohmann::json report = report_on("console.log");
    EXPECT_EQ(report["warnings"], nlohmann::json::array());
    ASSERT_EQ(report["runs"].size(), 1);
    const nlohmann::json& run = report["runs"][0];
    EXPECT_THAT(run["collector"], testing::StartsWith(collector));
    EXPECT_EQ(run["pauses"], report_on("gc.log")["runs"][0]["pauses"]);

    EXPECT_GT(run["time_to_safepoint"]["count"], 1);

    const std::string text = directory.read("gc.log");
    const std::regex pause(" Pause .*ms\n");
    EXPECT_EQ(run["pauses"]["count"],
              std::distance(std::sregex_iterator(text.begin(), text.end(), pause), {}));
    // Shenandoah's figure has its copies and the unused ends of regions in it.
    EXPECT_LT(run["allocated_size"], 520e6);
    if (run["allocation_is_lower_bound"] == false) {
      EXPECT_GT(run["allocated_size"], 360e6);
    }
  }
}

TEST_F(GclogCommand, NamesAnUnusableFile) {
  directory.write("gc.log", "Hello\n");
  for (const std::string& path : {log, directory.path("missing"), directory.path()}) {
    const CommandResult result = run_tenure({"gclog", path});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(path));
  }
}

TEST_F(GclogCommand, RefusesInputWithoutEnd) {
  const CommandResult result = run_tenure({"gclog", "/dev/zero"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("256.0 MiB up to line 1 tell of no collection"));
}

TEST_F(GclogCommand, NeverWritesThePageOverItsInput) {
  write_short_log();
  const std::string original = directory.read("gc.log");
  std::filesystem::create_symlink(log, directory.path("soft"));
  std::filesystem::create_hard_link(log, directory.path("hard"));
  for (const char* name : {"gc.log", "./gc.log", "soft", "hard"}) {
    const CommandResult result = run_tenure({"gclog", log, "--html", directory.path(name)});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("that is the input file"));
  }
  EXPECT_EQ(directory.read("gc.log"), original);
}

TEST_F(GclogCommand, ReplacesOnlyAPageOrAnEmptyFile) {
  write_short_log();
  directory.write("gc.log.0", "[0.003s] Using G1\n");
  const CommandResult result = run_tenure({"gclog", "--html", directory.path("gc.log.0"), log});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("not a page"));
  EXPECT_EQ(directory.read("gc.log.0"), "[0.003s] Using G1\n");

  directory.write("report", "");
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(run_tenure({"gclog", log, "--html", directory.path("report")}).status, 0);
}

TEST_F(GclogCommand, RefusesAPlaceThatCannotHoldThePage) {
  write_short_log();
  EXPECT_THAT(run_tenure({"gclog", log, "--html", ""}).err, HasSubstr("not a regular file"));
  EXPECT_THAT(run_tenure({"gclog", log, "--html", directory.path()}).err, HasSubstr("not a regular file"));
  EXPECT_THAT(run_tenure({"gclog", log, "--html", directory.path("no/page")}).err, HasSubstr("No such file"));
}

TEST_F(GclogCommand, ReplacesThePageWholeOrNotAtAll) {
  write_short_log();
  directory.write("gc.html", "earlier");
  const CommandResult full = run_program(
      {"sh", "-c", R"(ulimit -f 4; exec "$0" gclog "$1" --html "$2")", TENURE_COMMAND, log, page});
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("cannot write the page"));
  EXPECT_EQ(directory.read("gc.html"), "earlier");
  EXPECT_EQ(count_files(), 2);

  EXPECT_EQ(run_tenure({"gclog", log, "--html", page}).status, 0);
  EXPECT_THAT(directory.read("gc.html"), testing::EndsWith("</html>\n"));
  EXPECT_EQ(count_files(), 2);
}

}  // namespace
}  // namespace tenure::test
