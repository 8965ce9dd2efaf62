#include "native/native_memory.hpp"

#include <tenure/native_memory.hpp>

#include "lifecycle/pause.hpp"
#include "lifecycle/slices.hpp"
#include "policy/native_ledger.hpp"

namespace tenure {

// Before the bytes are added: the object that they are for is alive in any case.
void internal::declare_native(std::size_t bytes) {
  const RuntimeCall call;
  const auto demand = [](const Runtime& runtime) { return runtime.policy.demand_for_native_memory(); };
  if (Runtime* const runtime = Runtime::current()) help_if_behind(*runtime, call, bytes);
  if (Runtime* const runtime = Runtime::current(); runtime != nullptr && demand(*runtime)) {
    if (runtime->cleanup.is_pending()) wait_for_cleanup(*runtime, call, CleanupThreads::barely);
    collect_on(call, demand);
  }
  native_ledger.add(bytes);
}

void NativeBytes::set(std::size_t bytes) {
  bytes > bytes_ ? internal::declare_native(bytes - bytes_) : release(bytes_ - bytes);
  bytes_ = bytes;
}

void NativeBytes::release(std::size_t bytes) noexcept {
  if (bytes != 0) internal::native_ledger.release(bytes);
}

}  // namespace tenure
