#include <tenure/soft_policy.hpp>

#include <cstdint>

namespace tenure::soft_policy {

SoftPolicy by_free_memory(std::chrono::milliseconds per_mib) {
  return [per_mib](const SoftPolicyInput& heap) {
    return per_mib * static_cast<std::int64_t>(heap.free_bytes >> 20);
  };
}

SoftPolicy older_than(std::chrono::milliseconds idle) {
  return [idle](const SoftPolicyInput& /*heap*/) { return idle; };
}

SoftPolicy only_under_pressure() { return older_than(std::chrono::milliseconds::max()); }

}  // namespace tenure::soft_policy
