#include "native/holders.hpp"

#include <algorithm>
#include <utility>

#include "lifecycle/pause.hpp"
#include "lifecycle/slices.hpp"
#include "os/footprint.hpp"

namespace tenure::internal {
namespace {

// A thread's *stride* is how many objects it makes between two checks. An object that takes long to make may
// hold much, so the stride is fitted to this time.
constexpr std::chrono::microseconds time_per_stride{100};

constexpr std::chrono::milliseconds patience_when_short{250};

// The heap's maps and cards.
constexpr std::size_t heap_bytes_per_table_byte = 9;

__thread std::size_t stride __attribute__((tls_model("initial-exec")));
__thread os::Clock::rep stride_start __attribute__((tls_model("initial-exec")));

// Returns the one that has ended.
std::size_t begin_stride(os::Deadline now, std::size_t longest) {
  const os::Clock::duration time(now.time_since_epoch().count() -
                                 std::exchange(stride_start, now.time_since_epoch().count()));
  const std::size_t fitting =
      time <= time_per_stride ? 2 * stride : stride / static_cast<std::size_t>(time / time_per_stride + 1);
  const std::size_t ended = std::exchange(stride, std::min(fitting, longest) | 1);
  tenure_this_thread.anchors_left = static_cast<std::int32_t>(stride) - 1;
  return std::max<std::size_t>(ended, 1);
}

std::chrono::milliseconds patience_of(const Throttle& throttle, Backlog /*backlog*/) {
  return throttle.patience();
}

class Look {
 public:
  Look(Runtime& runtime, const RuntimeCall& call) : runtime_(runtime), call_(call) {}

  void run() {
    if (!look()) {
      if (waits_for_old_) hasten_cycle(runtime_, call_);
      return;
    }
    // What is dead already may be enough. In any case it must not pile up.
    if (runtime_.cleanup.is_pending() && !look_after_cleanup()) return;
    do {
      collect_on(call_, [](const Runtime& current) { return current.policy.demand_for_resources(); });
    } while (Runtime::current() == &runtime_ && was_for_descriptors_ && settle_descriptors());
  }

 private:
  // True if a collection is wanted.
  bool look() {
    const os::Footprint footprint = os::Footprint::measure();
    {
      const std::lock_guard lock(runtime_.space.mutex);
      const std::size_t heap = align_up(runtime_.space.regions.resident_bytes(), os::huge_page_size);
      watch_.note_look(footprint, heap + heap / heap_bytes_per_table_byte, os::Clock::now());
      was_for_descriptors_ = watch_.wants_descriptors_back() || watch_.old_descriptor_pressure() > 1;
      waits_for_old_ = runtime_.policy.pacer().is_pressed_by_resources();
      is_short_ = watch_.is_short_of_descriptors();
    }
    return runtime_.policy.demand_for_resources().has_value();
  }

  bool look_after_cleanup() {
    Cleanup& cleanup = runtime_.cleanup;
    const bool waits =
        cleanup.is_pending() && (is_short_ || cleanup.with_throttle(&Throttle::is_worth_waiting));
    if (waits && !wait_for_cleanup(runtime_, call_,
                                   is_short_ ? patience_when_short : cleanup.with_throttle(patience_of)))
      cleanup.with_throttle(&Throttle::note_vain_wait);
    return look();
  }

  // Descriptors can run out before cleanup gets going, so the thread waits for it. True if so many stay open
  // that Old has to be collected.
  bool settle_descriptors() {
    look_after_cleanup();
    const std::lock_guard lock(runtime_.space.mutex);
    watch_.settle_descriptors();
    return watch_.old_descriptor_pressure() > 1;
  }

  Runtime& runtime_;
  const RuntimeCall& call_;
  ResourceWatch& watch_ = runtime_.policy.resources();
  bool was_for_descriptors_ = false;
  bool is_short_ = false;
  bool waits_for_old_ = false;
};

}  // namespace

void heed_holders(Runtime& runtime, const RuntimeCall& call, const Type& type) {
  if (type.has_cleanup() && !runtime.has_made_holders.load()) runtime.has_made_holders.store(true);
  const bool is_new_kind = type.has_cleanup() && !load_relaxed(type.layout_learned);  // it may be far heavier
  if (type.is_anchored) --tenure_this_thread.anchors_left;
  if (tenure_this_thread.anchors_left >= 0 && !is_new_kind) return;

  ResourceWatch& watch = runtime.policy.resources();
  const os::Deadline now = os::Clock::now();
  const std::size_t longest =
      runtime.has_made_holders.load() ? watch.longest_stride() : most_holders_per_stride;
  const std::size_t made = begin_stride(now, is_new_kind ? 1 : longest);
  // The object that ends a stride stands for it. Strides are odd, so that a pattern of types hides none.
  if (type.is_anchored && !type.has_cleanup()) return;
  const bool wants_look = watch.wants_look(made, now);
  if (call.mutator().runs_cleanup()) return;
  keep_behind_cleanup(runtime, call, made);
  if (wants_look) Look(runtime, call).run();
}

}  // namespace tenure::internal
