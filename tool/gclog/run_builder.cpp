#include "gclog/run_builder.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace tenure::gclog {
namespace {

// Threads stamp their lines before they take turns to write them.
constexpr double tolerated_disorder_seconds = 1;

std::uint64_t increase(std::uint64_t from, std::uint64_t to) { return to > from ? to - from : 0; }

// Page faults are the largest cost of a long log. So lists move seldom, as room that is never used costs
// nothing, and ask for huge pages.
template <class Item>
Item& append(std::vector<Item>& items) {
  constexpr std::size_t longest_step = 1 << 21;
  constexpr std::size_t huge_page = 2 << 20;
  if (items.size() == items.capacity()) {
    items.reserve(items.size() + std::min(15 * items.size(), longest_step));
    void* start = items.data();
    std::size_t room = items.capacity() * sizeof(Item);
    if (std::align(huge_page, huge_page, start, room) != nullptr)
      ::madvise(start, room - room % huge_page, MADV_HUGEPAGE);
  }
  return items.emplace_back();
}

}  // namespace

RunBuilder::RunBuilder(std::uint64_t first_line, const std::optional<Banner>& banner)
    : clock_(banner ? banner->stamp : Stamp{}) {
  run_.first_line = first_line;
  run_.starts_with_program = banner.has_value();
  if (banner && !banner->collector.empty()) run_.collector = banner->collector;
}

bool RunBuilder::can_continue_with(const Event& event) const {
  // A thread may have to wait out a long pause before it can log its slice.
  if (is_empty() || event.role == Role::step_of_cycle) return true;
  if (clock_.seconds_at(event.stamp).value_or(latest_stamp_) < latest_stamp_ - tolerated_disorder_seconds)
    return false;
  // A young collection that turns into a full one may be logged after it.
  return !event.is_in_order || std::uint64_t{event.gc_id} + 1 >= latest_id_in_order_;
}

void RunBuilder::add(const Event& event) {
  if (!run_.collector && !event.collector.empty()) run_.collector = event.collector;
  if (event.role == Role::end_of_cycle) return add_end_of_cycle(event);
  if (encloses_latest_pause(event)) return lengthen_latest_pause(event.pause_milliseconds);
  const Moment moment = place(event);
  if (!event.pause_kind.empty()) add_pause(event, moment);
  if (event.heap) add_collection(event, *event.heap, moment);
  if (event.is_in_order) latest_id_in_order_ = event.gc_id;
  if (event.pause_kind == "Full") latest_full_id_ = event.gc_id;
  if (event.heap && exhaustion_.is_shown_by(event, *event.heap)) add(OutOfMemory{});
  ++events_;
}

void RunBuilder::add(const Wait& wait) {
  if (is_empty()) return unplaced_waits_.push_back(wait);
  append(wait.kind == Wait::Kind::allocation_stall ? run_.allocation_stalls : run_.times_to_safepoint) = {
      .seconds = clock_.seconds_at(wait.stamp).value_or(latest_stamp_), .milliseconds = wait.milliseconds};
}

void RunBuilder::add(const LiveSize& live) {
  if (live.gc_id != live_.gc_id) live_ = {.gc_id = live.gc_id, .young = 0, .old = {}};
  if (live.is_of_young) {
    live_.young = live.size;
  } else {
    live_.old = live.size;
  }
}

void RunBuilder::add(OutOfMemory) {
  if (!run_.collections.empty()) run_.last_exhaustion = run_.collections.size() - 1;
}

Run RunBuilder::finish() && {
  for (const Wait& wait : std::exchange(unplaced_waits_, {})) add(wait);
  for (std::vector<Delay>* const delays : {&run_.allocation_stalls, &run_.times_to_safepoint}) {
    if (!std::ranges::is_sorted(*delays, {}, &Delay::seconds))
      std::ranges::sort(*delays, {}, &Delay::seconds);
  }
  // In a log without decorators, a program's own output may put a time in front of a few lines.
  run_.has_times = timed_events_ > events_ / 2;
  if (run_.has_times) std::move(clock_).describe(run_);
  return std::move(run_);
}

Moment RunBuilder::place(const Event& event) {
  const double length = event.pause_milliseconds / 1e3;
  clock_.observe(event.stamp, event.is_stamped_at_start ? 0 : length);
  if (const std::optional<double> seconds = clock_.seconds_at(event.stamp)) {
    ++timed_events_;
    latest_stamp_ = std::max(latest_stamp_, *seconds);
    run_.seconds = std::max(run_.seconds, latest_stamp_ + (event.is_stamped_at_start ? length : 0));
  }
  return {.gc_id = event.gc_id, .seconds = latest_stamp_};
}

// Up to JDK 12, Serial and CMS log a full collection inside the young one that led to it.
bool RunBuilder::encloses_latest_pause(const Event& event) const {
  if (latest_full_id_ != std::uint64_t{event.gc_id} + 1 || event.pause_kind != "Young") return false;
  const Pause& latest = run_.pauses.back();
  return latest.moment.gc_id == latest_full_id_ && event.pause_milliseconds >= latest.milliseconds;
}

void RunBuilder::lengthen_latest_pause(double milliseconds) {
  paused_seconds_ += (milliseconds - std::exchange(run_.pauses.back().milliseconds, milliseconds)) / 1e3;
}

void RunBuilder::add_pause(const Event& event, Moment moment) {
  std::vector<std::string>& kinds = run_.pause_kinds;
  const auto kind = static_cast<std::size_t>(std::ranges::find(kinds, event.pause_kind) - kinds.begin());
  if (kind == kinds.size()) kinds.emplace_back(event.pause_kind);
  append(run_.pauses) = {.moment = moment, .kind = kind, .milliseconds = event.pause_milliseconds};
  // The slices of several threads overlap, and could add up to more than the run.
  if (event.role != Role::step_of_cycle) paused_seconds_ += event.pause_milliseconds / 1e3;
}

// The line has no sizes, so the latest ones stand in. The next young collection shows what was freed.
void RunBuilder::add_end_of_cycle(const Event& event) {
  const bool was_aborted = latest_full_id_ >= event.gc_id;
  if (was_aborted || run_.collections.empty()) return;
  HeapChange heap = run_.collections.back().heap;
  heap.before = heap.after;
  if (run_.collections.back().has_failed) failed_id_ = event.gc_id;
  add_collection(event, heap, place(event));
  saw_end_of_cycle_ = true;
  ++events_;
}

void RunBuilder::add_collection(const Event& event, const HeapChange& heap, Moment moment) {
  allocated_ += static_cast<double>(allocated_before(event, heap));
  // No line of Tenure's gives what a concurrent collection freed.
  const bool fell_unlogged = saw_end_of_cycle_ && heap.before < run_.collections.back().heap.after;
  run_.hides_allocation |= event.is_cycle || fell_unlogged;
  const bool has_live_size = event.is_cycle && live_.gc_id == event.gc_id && live_.old;
  run_.has_live_sizes |= has_live_size;
  const double own_pause = event.is_stamped_at_start ? event.pause_milliseconds / 1e3 : 0;

  // G1 and Shenandoah give sizes twice in one cycle.
  std::vector<Collection>& collections = run_.collections;
  const bool is_second = !collections.empty() && collections.back().moment.gc_id == moment.gc_id;
  Collection& collection = is_second ? collections.back() : append(collections);
  const std::uint64_t before = std::max(heap.before, collection.heap.before);
  collection.moment = moment;
  collection.heap = heap;
  collection.heap.before = before;
  collection.kept = has_live_size ? live_.young + live_.old.value_or(0) : heap.after;
  collection.allocated = allocated_;
  collection.paused_seconds = paused_seconds_ - own_pause;
  collection.scope = event.scope;
  collection.has_failed = event.has_failed || failed_id_ == event.gc_id;
  collection.was_requested = event.cause == Cause::request;
}

std::uint64_t RunBuilder::allocated_before(const Event& event, const HeapChange& heap) const {
  if (run_.collections.empty()) return run_.starts_with_program ? heap.before : 0;
  const Collection& previous = run_.collections.back();
  // The size before a collection that others overtook is older than theirs.
  const bool was_overtaken = event.gc_id < previous.moment.gc_id && (event.is_cycle || event.is_in_order);
  if (was_overtaken) return increase(previous.heap.after, heap.after);
  return increase(previous.heap.after, heap.before) +
         (event.is_cycle ? increase(heap.before, heap.after) : 0);
}

}  // namespace tenure::gclog
