#include "native/native_memory.hpp"

#include <memory>

#include <tenure/native_memory.hpp>

#include "lifecycle/pause.hpp"
#include "lifecycle/slices.hpp"
#include "policy/native_ledger.hpp"

namespace tenure {

namespace internal {
namespace {

void make_room_for_native(std::size_t bytes) {
  const RuntimeCall call;
  const auto demand = [](const Runtime& runtime) { return runtime.policy.demand_for_native_memory(); };
  if (Runtime* const runtime = Runtime::current()) help_if_behind(*runtime, call, bytes);
  if (Runtime* const runtime = Runtime::current(); runtime != nullptr && demand(*runtime)) {
    if (runtime->cleanup.is_pending()) wait_for_cleanup(*runtime, call, CleanupThreads::barely);
    collect_on(call, demand);
  }
}

}  // namespace

// It collects before the bytes are added: the object that they are for is alive in any case.
void declare_native(std::size_t bytes) {
  if (native_ledger.passes_milestone(bytes)) make_room_for_native(bytes);
  native_ledger.add(bytes);
}

}  // namespace internal

void NativeBytes::set(std::size_t bytes) {
  bytes > bytes_ ? internal::declare_native(bytes - bytes_) : release(bytes_ - bytes);
  bytes_ = bytes;
}

void NativeBytes::release(std::size_t bytes) noexcept {
  if (bytes != 0) internal::native_ledger.release(bytes);
}

std::function<void()> detail::action_declaring(std::size_t bytes) {
  return [declared = std::make_shared<NativeBytes>(bytes)] {};
}

}  // namespace tenure
