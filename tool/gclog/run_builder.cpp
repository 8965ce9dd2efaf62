#include "gclog/run_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenure::gclog {
namespace {

// Threads stamp their lines before they take turns to write them.
constexpr double tolerated_disorder_seconds = 1;

std::uint64_t increase(std::uint64_t from, std::uint64_t to) { return to > from ? to - from : 0; }

}  // namespace

RunBuilder::RunBuilder(std::uint64_t first_line, const std::optional<Banner>& banner) {
  run_.first_line = first_line;
  if (!banner) return;
  run_.collector = banner->collector;
  run_.starts_with_program = true;
  origin_ = banner->time;
}

bool RunBuilder::can_continue_with(const Event& event) const {
  // A thread may have to wait out a long pause before it can log its slice.
  if (is_empty() || event.role == Role::step_of_cycle) return true;
  if (event.time && origin_ && *event.time - *origin_ < run_.seconds - tolerated_disorder_seconds)
    return false;
  // A young collection that turns into a full one may be logged after it.
  return !event.is_in_order || std::uint64_t{event.gc_id} + 1 >= latest_id_in_order_;
}

void RunBuilder::add(const Event& event) {
  if (event.role == Role::end_of_cycle) return add_end_of_cycle(event);
  const Moment end = place(event);
  if (!event.pause_kind.empty()) add_pause(event, end);
  if (event.heap) add_collection(event, *event.heap, end);
  if (event.is_in_order) latest_id_in_order_ = event.gc_id;
  if (event.pause_kind == "Full") latest_full_id_ = event.gc_id;
  ++events_;
}

Run RunBuilder::finish() && {
  // In a log without decorators, a program's own output may put a time in front of a few lines.
  run_.has_times = timed_events_ > events_ / 2;
  return std::move(run_);
}

Moment RunBuilder::place(const Event& event) {
  if (event.time) {
    ++timed_events_;
    if (!origin_) origin_ = *event.time - event.pause_milliseconds / 1e3;
    // A date in a double is good to a microsecond.
    run_.seconds = std::max(run_.seconds, std::round((*event.time - *origin_) * 1e6) / 1e6);
  }
  return {.gc_id = event.gc_id, .seconds = run_.seconds};
}

void RunBuilder::add_pause(const Event& event, Moment end) {
  std::vector<std::string>& kinds = run_.pause_kinds;
  const auto kind = static_cast<std::size_t>(std::ranges::find(kinds, event.pause_kind) - kinds.begin());
  if (kind == kinds.size()) kinds.emplace_back(event.pause_kind);
  run_.pauses.push_back({.end = end, .kind = kind, .milliseconds = event.pause_milliseconds});
  // The slices of several threads overlap, and could add up to more than the run.
  if (event.role != Role::step_of_cycle) paused_seconds_ += event.pause_milliseconds / 1e3;
}

// The line has no sizes, so the latest ones stand in. The next young collection shows what was freed.
void RunBuilder::add_end_of_cycle(const Event& event) {
  const bool was_aborted = latest_full_id_ >= event.gc_id;
  if (was_aborted || run_.collections.empty()) return;
  HeapChange heap = run_.collections.back().heap;
  heap.before = heap.after;
  add_collection(event, heap, place(event));
  saw_end_of_cycle_ = true;
  ++events_;
}

void RunBuilder::add_collection(const Event& event, const HeapChange& heap, Moment end) {
  allocated_ += static_cast<double>(allocated_before(event, heap));
  // No line of Tenure's gives what a concurrent collection freed.
  const bool fell_unlogged = saw_end_of_cycle_ && heap.before < run_.collections.back().heap.after;
  run_.hides_allocation |= event.is_cycle || fell_unlogged;
  Collection collection = {.end = end,
                           .scope = event.scope,
                           .heap = heap,
                           .allocated = allocated_,
                           .paused_seconds = paused_seconds_};

  // G1 and Shenandoah give sizes twice in one cycle.
  std::vector<Collection>& collections = run_.collections;
  if (!collections.empty() && collections.back().end.gc_id == end.gc_id) {
    collection.heap.before = std::max(heap.before, collections.back().heap.before);
    collections.pop_back();
  }
  collections.push_back(collection);
}

std::uint64_t RunBuilder::allocated_before(const Event& event, const HeapChange& heap) const {
  if (run_.collections.empty()) return run_.starts_with_program ? heap.before : 0;
  const Collection& previous = run_.collections.back();
  // The size before a collection that others overtook is older than theirs.
  const bool was_overtaken = event.gc_id < previous.end.gc_id && (event.is_cycle || event.is_in_order);
  if (was_overtaken) return increase(previous.heap.after, heap.after);
  return increase(previous.heap.after, heap.before) +
         (event.is_cycle ? increase(heap.before, heap.after) : 0);
}

}  // namespace tenure::gclog
