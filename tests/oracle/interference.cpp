#include "oracle/interference.hpp"

#include <chrono>
#include <set>

#include <tenure/heap.hpp>
#include <tenure/make.hpp>
#include <tenure/stats.hpp>

namespace oracle {
namespace {

constexpr unsigned tenuring_threshold = 1;

// A script's own objects would be marked in one step.
struct Ballast {
  static constexpr int count = 2000;

  tenure::Field<void> next;
  TENURE_FIELDS(next)
};

// Ends the concurrent collection that is running, or else runs a whole one.
void finish_concurrent() {
  const std::size_t before = tenure::stats().full_collections;
  while (tenure::stats().full_collections == before) tenure::collect_while_idle(std::chrono::seconds(1));
}

}  // namespace

tenure::Options Interference::adjust(tenure::Options options) {
  options.initiating_heap_occupancy_percent = 0;
  options.max_gc_pause_millis = 0.001;
  options.max_tenuring_threshold = tenuring_threshold;
  return options;
}

Interference::Interference(std::uint32_t seed) : random_(seed) {
  for (int count = 0; count < Ballast::count; ++count) ballast_ = tenure::make<Ballast>(ballast_.get()).get();
}

void Interference::between_steps() {
  if (random_() % 3 == 0) tenure::collect_young();
  if (random_() % 6 == 0) tenure::collect_while_idle(std::chrono::microseconds(random_() % 50));
}

void Interference::spare(const Value& value) {
  if (!value) return;
  noticeable_[value.body().id] = value.object;
  spared_.push_back(value.object);
}

void Interference::spare_all_from(const Value& object) {
  std::set<int> seen;
  for (std::vector<Value> pending{object}; !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (!value || !seen.insert(value.body().id).second) continue;
    spare(value);
    pending.push_back(value.referent());
    for (const Link& field : value.body().fields) pending.push_back(field.load());
  }
}

template <class Collection>
void Interference::without_sparing(Collection collection) {
  spared_.clear();
  collection();
  tenure::await_cleanup();
  for (const auto& [id, object] : noticeable_) spared_.push_back(object.lock());
}

void Interference::collect() {
  if (random_() % 3 == 0) return without_sparing(tenure::collect);

  // A concurrent collection is exact if all is old when it begins, and nothing changes while it runs.
  for (unsigned age = 0; age <= tenuring_threshold; ++age) tenure::collect_young();
  finish_concurrent();
  tenure::await_cleanup();
  without_sparing(finish_concurrent);
}

void Interference::collect_clearing_soft() { without_sparing(tenure::collect_clearing_soft); }

}  // namespace oracle
