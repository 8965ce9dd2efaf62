#include "log/log_output.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "log/line_buffer.hpp"
#include "os/host_name.hpp"

namespace tenure::internal {
namespace {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;

std::size_t whole_milliseconds(nanoseconds time) {
  return static_cast<std::size_t>(std::chrono::round<milliseconds>(time).count());
}

// Counts back from the present, so that the log follows when the system's clock is set.
std::size_t milliseconds_since_epoch(LogTime time) {
  const nanoseconds ago = std::chrono::steady_clock::now() - time.monotonic;
  return whole_milliseconds(std::chrono::system_clock::now().time_since_epoch() - ago);
}

// 2025-01-31T23:59:59.999+0100
void append_date(LineBuffer& text, LogTime time, std::tm* (*to_fields)(const std::time_t*, std::tm*)) {
  const std::size_t since_epoch = milliseconds_since_epoch(time);
  const auto seconds = static_cast<std::time_t>(since_epoch / 1000);
  std::tm fields{};
  to_fields(&seconds, &fields);
  std::array<char, 32> date{};
  std::array<char, 8> zone{};
  std::strftime(date.data(), date.size(), "%Y-%m-%dT%H:%M:%S", &fields);
  std::strftime(zone.data(), zone.size(), "%z", &fields);
  text.append(date.data(), ".", Padded{since_epoch % 1000, 3, '0'}, zone.data());
}

void append_tags(LineBuffer& text, LogTopic topic) {
  text.append(topic == LogTopic::gc ? "" : "gc,", log_tag_names[static_cast<std::size_t>(topic)]);
}

void append_decoration(LineBuffer& text, LogDecorator decorator, const LogLine& line) {
  switch (decorator) {
    case LogDecorator::time:
      return append_date(text, line.time, localtime_r);
    case LogDecorator::utctime:
      return append_date(text, line.time, gmtime_r);
    case LogDecorator::uptime:
      return text.append(Thousandths{whole_milliseconds(line.time.uptime)}, "s");
    case LogDecorator::timemillis:
      return text.append(milliseconds_since_epoch(line.time), "ms");
    case LogDecorator::uptimemillis:
      return text.append(line.time.uptime / milliseconds(1), "ms");
    case LogDecorator::timenanos:
      return text.append(line.time.monotonic.time_since_epoch() / nanoseconds(1), "ns");
    case LogDecorator::uptimenanos:
      return text.append(line.time.uptime.count(), "ns");
    case LogDecorator::hostname:
      return text.append(os::host_name().data());
    case LogDecorator::pid:
      return text.append(getpid());
    case LogDecorator::tid:
      return text.append(gettid());
    case LogDecorator::level:
      return text.append(log_level_names[static_cast<std::size_t>(line.level)]);
    case LogDecorator::tags:
      return append_tags(text, line.topic);
  }
}

}  // namespace

LogOutput::LogOutput(const LogRequest& request)
    : destination_(request.destination), sink_(request.destination, request.rotation) {
  levels_.fill(LogLevel::off);
  configure(request);
}

void LogOutput::configure(const LogRequest& request) {
  for (std::size_t topic = 0; topic < levels_.size(); ++topic) {
    levels_[topic] = request.levels[topic].value_or(levels_[topic]);
  }
  decorators_ = request.decorators;
}

void LogOutput::write(const LogLine& line) {
  LineBuffer text;
  for (std::size_t decorator = 0; decorator < log_decorator_count; ++decorator) {
    if (!decorators_[decorator]) continue;
    text.append("[");
    const std::size_t start = text.size();
    append_decoration(text, static_cast<LogDecorator>(decorator), line);
    widths_[decorator] = std::max(widths_[decorator], text.size() - start);
    text.fill_to(start + widths_[decorator], ' ');
    text.append("]");
  }
  text.append(decorators_.any() ? " " : "", line.message, "\n");
  sink_.write(text.view());  // in one piece, so that it does not interleave with the program's own lines
}

}  // namespace tenure::internal
