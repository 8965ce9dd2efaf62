// What `tenure gclog` prints. There is one summary for each run of the log.
#pragma once

#include <span>
#include <string>

#include "gclog/json_writer.hpp"
#include "gclog/log.hpp"
#include "gclog/summary.hpp"

namespace tenure::gclog {

std::string text_report(const Log& log, std::span<const Summary> summaries);

enum class Timeline { whole, visible_in_a_chart };

void write_json_report(const std::string& file, const Log& log, std::span<const Summary> summaries,
                       Timeline timeline, TextSink sink);

}  // namespace tenure::gclog
