// Any bytes give a report or an InputError, and the same one wherever the pieces end.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "gclog/reader.hpp"
#include "gclog/report.hpp"
#include "io/input_error.hpp"

namespace {

using namespace tenure;

std::string report_on(std::string_view text, std::size_t split) {
  try {
    gclog::Reader reader("gc.log");
    reader.read(text.substr(0, split));
    reader.read(text.substr(split));
    const gclog::Log log = std::move(reader).finish();
    std::vector<gclog::Summary> summaries;
    for (const gclog::Run& run : log.runs) summaries.push_back(gclog::summarize(run));
    std::string json;
    gclog::write_json_report("", log, summaries, gclog::Timeline::whole,
                             [&json](std::string_view part) { json += part; });
    if (!io::Json::accept(json)) std::abort();
    return gclog::text_report(log, summaries) + json;
  } catch (const io::InputError&) {
    return "refused";
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (report_on(text, size) != report_on(text, size / 2)) std::abort();
  return 0;
}
