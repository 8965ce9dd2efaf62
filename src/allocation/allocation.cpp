// The slow path of allocation: where an object goes, and what is tried before OutOfMemory.
#include <algorithm>
#include <cstdint>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/heap.hpp>
#include <tenure/root.hpp>

#include "leaks/out_of_memory_dump.hpp"
#include "leaks/root_cycles.hpp"
#include "lifecycle/exit.hpp"
#include "lifecycle/pause.hpp"
#include "lifecycle/runtime.hpp"
#include "lifecycle/slices.hpp"
#include "native/holders.hpp"
#include "os/report.hpp"

namespace tenure {
namespace internal {
namespace {

constexpr std::size_t largest_object = std::size_t{1} << 40;

// For finalizers, then for the destructors of their objects, and once more for what those let go of. A wait
// after which less is alive than ever does not count: destructors free a chain of Roots a link at a time.
constexpr int max_waits_for_cleanup = 3;

class Allocation {
 public:
  Allocation(Runtime& runtime, const RuntimeCall& call, const Request& request)
      : runtime_(runtime), call_(call), request_(request) {}

  // Null if the heap is exhausted; failure() then says how.
  Object* run() {
    if (runtime_.space.prefaulter.take_call()) {
      const WorldLock lock(call_);
      runtime_.background_thread.wake();
    }
    heed_policy();
    if (is_pretenured() || request_.size > max_shared_size || call_.mutator().allocator.passes_milestone())
      keep_pace(runtime_, call_, starts_in_old() ? request_.size : 0);
    do {
      if (Object* const object = try_allocate()) return object;
    } while (help_to_sweep(runtime_, call_));

    call_.mutator().accept_suspend_signal();
    for (int waits = 0;; ++waits) {
      if (Object* const object = collect_and_allocate(waits)) return object;
      if (has_freed_more_) waits = std::min(waits, 1);
      if (!cleanup_may_free_more_ || waits == max_waits_for_cleanup) return nullptr;
      if (!wait_for_cleanup(runtime_, call_, CleanupThreads::past_one_stuck_task))
        waits = max_waits_for_cleanup - 1;
    }
  }

  [[nodiscard]] const char* failure() const { return failure_; }

  [[nodiscard]] bool is_pretenured() const {
    const std::size_t threshold = runtime_.settings.options.pretenure_size_threshold;
    return threshold != 0 && request_.size >= threshold;
  }

 private:
  [[nodiscard]] bool starts_in_old() const {
    if (is_pretenured()) return true;
    if (request_.size <= max_inline_size) return false;
    const std::lock_guard lock(runtime_.space.mutex);
    return request_.size > runtime_.space.usage.eden.capacity &&
           !(is_buffer() && runtime_.policy.sizing().has_loan_for_buffer(request_.size));
  }

  [[nodiscard]] bool is_buffer() const {
    return request_.size > max_shared_size && !load_relaxed(request_.header.type().traced_by_code);
  }

  Object* try_young() {
    if (is_buffer()) {
      const std::lock_guard lock(runtime_.space.mutex);
      runtime_.policy.sizing().lend_for_buffer(request_.size);
    }
    return call_.mutator().allocator.allocate_young(runtime_.space, request_);
  }

  Object* try_allocate() {
    LocalAllocator& allocator = call_.mutator().allocator;
    if (!starts_in_old()) return try_young();
    if (Object* const object = allocator.allocate_old(runtime_.space, request_)) return object;

    Sizing& sizing = runtime_.policy.sizing();
    std::unique_lock lock(runtime_.space.mutex);
    const bool has_room = sizing.make_room_in_old(request_.size);
    const bool is_hopeless = sizing.old_stays_full(request_.size);
    lock.unlock();
    if (has_room) return allocator.allocate_old(runtime_.space, request_);
    return is_hopeless ? allocator.allocate_young(runtime_.space, request_) : nullptr;
  }

  Object* try_either_generation() {
    Object* const object = try_allocate();
    if (object != nullptr || request_.size <= max_inline_size) return object;
    return call_.mutator().allocator.allocate_old(runtime_.space, request_);
  }

  // The object is allocated before the pause ends, so that other threads cannot use up the room first.
  Object* collect_and_allocate(int waits) {
    const WorldLock lock(call_);
    cleanup_may_free_more_ = false;
    if (Runtime::current() != &runtime_) return nullptr;
    OverheadLimit& overhead_limit = runtime_.policy.overhead_limit();
    Object* object = waits == 0 || !overhead_limit.is_exceeded() ? try_allocate() : nullptr;
    if (object != nullptr) return object;  // another thread has just collected
    if (waits == 0 && !starts_in_old() && put_off_collection()) object = try_allocate();
    if (object != nullptr) return object;

    const Demand demand{.cause = CollectionCause::allocation_failure,
                        .old_bytes = request_.size > max_inline_size || is_pretenured() ? request_.size : 0,
                        .can_wait_for_cleanup = waits == 0};
    const Outcome last = Pause(runtime_, call_, lock).collect(demand, [&](const Outcome& outcome) {
      object = outcome.effort == Effort::young ? try_allocate() : try_either_generation();
      return object != nullptr;
    });
    cleanup_may_free_more_ = last.cleanup_is_pending;
    const std::size_t live = runtime_.policy.sizing().live_after_full();
    has_freed_more_ = live < std::exchange(least_live_, std::min(live, least_live_));
    if (object != nullptr || !overhead_limit.is_exceeded()) return object;

    // The collections may have been futile only because the program outran its finalizers.
    if (cleanup_may_free_more_ && (has_freed_more_ || waits < max_waits_for_cleanup)) return nullptr;
    overhead_limit.reset();
    failure_ = "GC overhead limit exceeded";
    cleanup_may_free_more_ = false;
    return nullptr;
  }

  // Rather than have all threads wait for one that computes, until the kernel's tick can stop it.
  bool put_off_collection() {
    if (!World::get().would_wait_for_tick(runtime_.policy.goal.for_stopping())) return false;
    const std::lock_guard lock(runtime_.space.mutex);
    return runtime_.policy.sizing().stretch_eden(std::max(request_.size, 2 * region_size));
  }

  // Its reasons to collect before Eden is full.
  void heed_policy() {
    Policy& policy = runtime_.policy;
    if (policy.sizing().is_in_long_first_eden()) {
      const std::lock_guard lock(runtime_.space.mutex);
      policy.sizing().end_first_eden_early();
    }
    if (policy.demand_for_unaligned_entries())
      collect_on(call_, [](const Runtime& current) { return current.policy.demand_for_unaligned_entries(); });
    if (runtime_.settings.options.stress_interval == 0) return;
    if (const std::optional<Demand> demand = policy.demand_for_stress())
      collect_on(call_,
                 [&](const Runtime& current) { return &current == &runtime_ ? demand : std::nullopt; });
  }

  Runtime& runtime_;
  const RuntimeCall& call_;
  const Request& request_;
  const char* failure_ = "Java heap space";
  bool cleanup_may_free_more_ = false;
  bool has_freed_more_ = false;
  std::size_t least_live_ = SIZE_MAX;
};

[[noreturn]] void fail_allocation(Runtime& runtime, const char* failure) {
  if (Runtime::current() == &runtime) dump_on_out_of_memory(runtime, failure);
  throw OutOfMemory(failure);
}

// The length stays throughout, since a pause may ask for the size.
void finish_large(Space& space, const RuntimeCall& call, Object* object, const Request& request) {
  const Root<void> owner(object->payload());
  const Type& type = request.header.type();
  Span rest{address_of(object->payload()), object->start() + request.size};
  if (const Address length = type.has_elements ? address_of(object->length_word(*type.info)) : 0) {
    space.zero_run({rest.begin, length});
    rest.begin = length + word_size;
  }
  for (; rest.begin < rest.end; rest.begin += large_object_size) {
    call.mutator().poll();
    space.zero_run({rest.begin, std::min(rest.end, rest.begin + large_object_size)});
  }
  space.cards.dirty({object->start(), object->start() + max_shared_size});  // for its constructor
  os::fence();
  object->set_phase(request.header.phase());
  os::fence();  // a concurrent marking may read it as soon as the program has stored a pointer to it
}

bool is_too_long(const detail::TypeInfo& info, std::size_t length) {
  if (info.has_length_in_header() && length > UINT32_MAX) return true;
  return info.element_size != 0 && length > largest_object / info.element_size;
}

Phase starting_phase(const Type& type, bool layout_is_learned) {
  if (!layout_is_learned) return Phase::watched;
  if (!type.guards_construction()) return Phase::whole;
  return type.info->finalize != nullptr ? Phase::watched : Phase::unfinished;
}

// Null if that needs a lock, or unless `may_step`, another hole.
template <bool may_step>
TENURE_INLINE void* try_lasting(const detail::TypeInfo& info, std::size_t length, const tenure_site& site) {
  const Header header(tenure_header_of(&info.inline_header));
  Mutator* const mutator = Mutator::current_if_attached();
  if (!is_lasting(site) || header.bits() == 0 || mutator == nullptr || length >= max_inline_size)
    return nullptr;
  const std::size_t size =
      tenure_size_with_elements(info.size, info.element_size, info.length_offset, length);
  if (size >= tenure_heap.inline_array_limit) return nullptr;
  if (header.is_anchored() && tenure_this_thread.anchors_left <= 0) return nullptr;
  const Mutator::Busy busy(*mutator);
  if (may_step && !mutator->allocator.step_to_lasting_hole(size, info.alignment)) return nullptr;
  const Object* const object = mutator->allocator.try_lasting({header, length, size}, info);
  if (object == nullptr) return nullptr;
  if (header.is_anchored()) --tenure_this_thread.anchors_left;
  return object->payload();
}

[[gnu::noinline]] void* allocate_or_collect(detail::TypeInfo& info, std::size_t length, tenure_site& site) {
  if (void* const object = try_lasting<true>(info, length, site)) return object;
  Runtime& runtime = Runtime::current_or_default();
  if (is_too_long(info, length)) fail_allocation(runtime, "Requested array size exceeds VM limit");
  if (info.is_described && info.has_destructor && load_relaxed(info.index) == 0) prepare_for_exit();
  const char* failure = nullptr;
  {
    const RuntimeCall call(RuntimeCall::At::safepoint);
    if (call.is_inside_blocking_scope())
      os::fatal("a managed object was allocated inside a BlockingScope; end the scope first");
    // An unknown stack stops the program here, while the culprit is in sight.
    call.mutator().seal_roots_on(call.mutator().current_stack());
    const TypeIndex index = TypeTable::index_of(info);
    const Type& type = TypeTable::at(index);
    const std::size_t size = type.size_with(length);
    const bool is_learned = __atomic_load_n(&type.layout_learned, __ATOMIC_ACQUIRE);
    const Header header = Header::of_new(index, starting_phase(type, is_learned))
                              .with_anchor(type.is_anchored)
                              .for_length(info.has_length_in_header());
    const Request request{size > max_inline_size ? header.with_anchor(true) : header, length, size,
                          is_lasting(site)};

    heed_holders(runtime, call, type);
    Allocation allocation(runtime, call, request);
    if (Object* const object = allocation.run()) {
      if (size >= large_object_size) finish_large(runtime.space, call, object, request);
      const bool may_inline = is_learned && type.fixed_size <= max_inline_size &&
                              (!info.is_described || info.finalize == nullptr) &&
                              !allocation.is_pretenured() && runtime.settings.options.stress_interval == 0;
      if (load_relaxed(info.inline_header) == 0 && may_inline)
        __atomic_store_n(&info.inline_header, header.bits(), __ATOMIC_RELEASE);
      if (may_inline && size <= max_inline_size) {
        const std::lock_guard lock(runtime.space.mutex);
        runtime.space.samples.add(site, object);
      }
      return object->payload();
    }
    failure = allocation.failure();
  }
  fail_allocation(runtime, blame_root_cycles(failure).what());
}

}  // namespace
}  // namespace internal

void* detail::allocate_slowly(TypeInfo& info, std::size_t length, tenure_site* site) {
  void* const object = internal::try_lasting<false>(info, length, *site);
  return object != nullptr ? object : internal::allocate_or_collect(info, length, *site);
}

}  // namespace tenure

// Among scattered survivors this is the way of every few objects.
uintptr_t tenure_next_hole(size_t size) {
  using tenure::internal::Mutator;
  Mutator* const mutator = Mutator::current_if_attached();
  if (mutator == nullptr) return 0;
  const Mutator::Busy busy(*mutator);
  return mutator->allocator.step_to_hole(size);
}
