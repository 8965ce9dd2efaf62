#include "gclog/reader.hpp"

#include <type_traits>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "io/input_error.hpp"
#include "io/text.hpp"

namespace tenure::gclog {

Reader::Reader(std::string file_name)
    : file_name_(std::move(file_name)),
      java_8_([this](const Message& message, std::uint64_t line_number) { handle(message, line_number); }) {}

void Reader::read(std::string_view bytes) {
  if (lines_.bytes_taken() == 0 && bytes.starts_with("JAVA PROFILE"))
    refuse("this is a heap dump, not a GC log; use `tenure leaks`");
  const std::shared_future<void>& latest = turns_[pieces_ % pieces_at_once];
  const std::size_t slot = ++pieces_ % pieces_at_once;
  if (turns_[slot].valid()) turns_[slot].get();
  LineBatch& batch = batches_[slot];
  lines_.feed(bytes);
  batch.take_from(lines_);

  constexpr std::size_t worth_a_thread = 1 << 16;
  const auto parse_and_add = [this, &batch](std::shared_future<void> previous) {
    batch.parse();
    if (previous.valid()) std::exchange(previous, {}).get();
    add_lines(batch);
  };
  turns_[slot] = bytes.size() < worth_a_thread ? std::async(std::launch::deferred, parse_and_add, latest)
                                               : std::async(parse_and_add, latest);
}

void Reader::add_lines(const LineBatch& batch) {
  batch.for_each([this](std::string_view line, Position position, const LineBatch::Meaning& meaning) {
    position_ = position;
    add_line(line, meaning);
  });
  position_ = batch.end();
  check_distance_from_event();
}

void Reader::add_line(std::string_view line, const LineBatch::Meaning& meaning) {
  const Message& message = meaning.message;
  if (std::holds_alternative<Event>(message) || std::holds_alternative<Banner>(message)) {
    if (!std::exchange(is_unified_, true)) java_8_.flush();
  } else if (!meaning.is_numbered) {
    is_unified_ = is_unified_ && !Java8Parser::is_header(line);
    if (!is_unified_) java_8_.read(line, position_.line_number);
  }
  handle(message, position_.line_number);
}

void Reader::handle(const Message& message, std::uint64_t line_number) {
  std::visit(
      [&]<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, Event>) {
          add(each, line_number);
        } else if constexpr (std::is_same_v<Kind, Banner>) {
          saw_banner_ = true;
          start_run(each, line_number);
        } else if constexpr (std::is_same_v<Kind, Damaged>) {
          damaged_.add(line_number);
        } else if constexpr (!std::is_same_v<Kind, Unrelated>) {
          run_.add(each);
        }
      },
      message);
  if (std::holds_alternative<Wait>(message) && ++waits_ > max_waits)
    refuse_more_than(max_waits, "safepoints and stalls");
}

void Reader::add(const Event& event, std::uint64_t line_number) {
  if (++events_ > max_events) refuse_more_than(max_events, "pauses and collections");
  if (!run_.can_continue_with(event)) {
    restarts_.add(line_number);
    start_run(std::nullopt, line_number);
  }
  run_.add(event);
  if (run_.count_pause_kinds() > max_pause_kinds) refuse_more_than(max_pause_kinds, "kinds of pause");
  bytes_at_event_ = position_.bytes;
}

void Reader::check_distance_from_event() const {
  if (position_.bytes - bytes_at_event_ <= max_bytes_between_events) return;
  refuse(fmt::format("{} up to line {} tell of no collection; if this is a GC log, filter it with grep GC",
                     io::readable_size(max_bytes_between_events), position_.line_number));
}

void Reader::start_run(const std::optional<Banner>& banner, std::uint64_t line_number) {
  end_run();
  run_ = RunBuilder(line_number, banner);
}

void Reader::end_run() {
  if (run_.is_empty()) return;
  if (log_.runs.size() == max_runs) refuse_more_than(max_runs, "runs");
  log_.runs.push_back(std::move(run_).finish());
}

void Reader::warn(const Occurrences& lines, std::string_view fault) {
  if (lines.count == 0) return;
  const std::string others =
      lines.count > 1 ? fmt::format(" and {} more", io::readable_count(lines.count - 1)) : "";
  log_.warnings.push_back(fmt::format("Line {}{}: {}", lines.first_line, others, fault));
}

void Reader::refuse(std::string_view cause) const {
  throw io::InputError(fmt::format("{}: {}", file_name_, cause));
}

void Reader::refuse_more_than(std::size_t limit, std::string_view things) const {
  refuse(fmt::format("more than {} {} by line {}; split the file", io::readable_count(limit), things,
                     position_.line_number));
}

Log Reader::finish() && {
  read("\n");
  turns_[pieces_ % pieces_at_once].get();
  java_8_.flush();
  end_run();
  if (log_.runs.empty()) {
    if (damaged_.count > 0) {
      refuse(fmt::format("no collection can be read; line {} is cut short or altered", damaged_.first_line));
    }
    if (saw_banner_) refuse("the log ends before the first collection");
    refuse("no line is from a GC log; write one with -Xlog:gc:file=gc.log");
  }
  warn(damaged_, "a collection's line is cut short or altered, and was left out.");
  warn(restarts_,
       "time or the numbering goes back, so a new run was assumed. Join rotated files oldest first, and give "
       "each process a file of its own.");
  return std::move(log_);
}

}  // namespace tenure::gclog
