#include "model/settler.hpp"

#include <chrono>
#include <cstdlib>
#include <string>

#include <tenure/heap.hpp>
#include <tenure/stats.hpp>

namespace tenure::model {
namespace {

Options options_in_force(const Plan& plan) {
  const char* const overrides = std::getenv("TENURE_OPTIONS");
  return Options::parse(plan.flags + " " + (overrides != nullptr ? overrides : ""));
}

// Leaves no floating garbage. Young survivors keep what they reach, so first they all grow old. The
// collection that is running by then may have marked from them, but the next is exact.
void outlast_floating_garbage(unsigned tenuring_threshold, Random& random) {
  for (unsigned age = 0; age <= tenuring_threshold; ++age) {
    collect_young();
    await_cleanup();
  }
  // A heap that is short of room runs a stopped collection in place of a young one.
  for (const std::size_t enough = stats().full_collections + 2; stats().full_collections < enough;) {
    if (random.one_in(4)) {
      collect_young();
    } else {
      collect_while_idle(std::chrono::microseconds(random.one_of({20, 300, 5000})));
    }
    await_cleanup();
  }
}

}  // namespace

Settler::Settler(const Plan& plan) : plan_(plan), in_force_(options_in_force(plan)) {}

Options Settler::heap_options() const {
  using std::chrono::milliseconds;
  Options options = Options::parse(plan_.flags + " -Xlog:disable");
  const SoftPolicy usual = soft_policy::by_free_memory(milliseconds(in_force_.soft_ref_lru_policy_ms_per_mb));
  options.soft_policy = [this, usual](const SoftPolicyInput& heap) {
    return clears_soft_ ? milliseconds(-1) : usual(heap);
  };
  return options;
}

void Settler::settle(std::deque<Island>& islands, Random& random) {
  const bool concurrent_will_do = !plan_.lists_roots && in_force_.initiating_heap_occupancy_percent == 0U &&
                                  in_force_.max_tenuring_threshold <= max_age;
  Random own(random.next());  // how much it draws depends on timing
  await_cleanup();
  for (Island& island : islands) island.begin_settling();
  concurrent_will_do&& own.one_in(2) ? settle_by_concurrent(islands, own) : settle_by_full(islands);
  for (Island& island : islands) island.end_settling();
}

void Settler::settle_by_full(std::deque<Island>& islands) {
  for (bool may_free_more = true; may_free_more;) {
    collect_clearing_soft();
    await_cleanup();
    may_free_more = false;
    for (Island& island : islands) may_free_more |= island.check_collection();
  }
}

// A finalizer may revive garbage that was still floating, so only a pass in which none ran has to be exact.
void Settler::settle_by_concurrent(std::deque<Island>& islands, Random& random) {
  clears_soft_ = true;
  for (bool may_free_more = true; may_free_more;) {
    outlast_floating_garbage(in_force_.max_tenuring_threshold, random);
    may_free_more = false;
    for (Island& island : islands) may_free_more |= island.check_inexact_collections();
  }
  for (Island& island : islands) island.check_collection();
  clears_soft_ = false;
}

}  // namespace tenure::model
