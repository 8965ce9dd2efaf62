#include "tool/gclog_report.hpp"

#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "gclog/reader.hpp"
#include "gclog/report.hpp"
#include "io/input_stream.hpp"

namespace tenure::test {

io::Json gclog_report(std::string_view text) {
  gclog::Reader reader("gc.log");
  for (std::size_t start = 0; start < text.size(); start += 61) reader.read(text.substr(start, 61));
  const gclog::Log log = std::move(reader).finish();
  std::vector<gclog::Summary> summaries;
  for (const gclog::Run& run : log.runs) summaries.push_back(gclog::summarize(run));
  std::string json;
  gclog::write_json_report("gc.log", log, summaries, gclog::Timeline::whole,
                           [&json](std::string_view part) { json += part; });
  return io::Json::parse(json);
}

io::Json only_run_in(std::string_view text) {
  const io::Json report = gclog_report(text);
  EXPECT_EQ(report["warnings"], io::Json::array());
  EXPECT_EQ(report["runs"].size(), 1);
  return report["runs"][0];
}

std::string real_log(const std::string& name) {
  io::InputStream input(TENURE_SOURCE_DIR "/tests/tool/logs/" + name + ".log.gz");
  std::string text;
  for (std::string_view block = input.next_block(); !block.empty(); block = input.next_block()) text += block;
  return text;
}

}  // namespace tenure::test
