// How long a softly reachable object may go unused while memory is not short.
//
// Time is kept by a clock that only collections advance. A reference notes that clock when it is made or
// read, and a collection judges it by the clock as the previous collection left it. So one that was used
// since the previous collection has been idle for no time at all.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace tenure {

struct SoftPolicyInput {
  std::size_t max_bytes;   // -Xmx
  std::size_t free_bytes;  // of those, after the last full collection
};

// Returns the longest idle time at which a referent is still kept. It is asked before each pause, by the
// thread that collects, and must neither use the heap nor throw.
using SoftPolicy = std::function<std::chrono::milliseconds(const SoftPolicyInput&)>;

namespace soft_policy {

// HotSpot's, and the default: so long for each free MiB. See -XX:SoftRefLRUPolicyMSPerMB.
SoftPolicy by_free_memory(std::chrono::milliseconds per_mib);

SoftPolicy older_than(std::chrono::milliseconds idle);

SoftPolicy only_under_pressure();

}  // namespace soft_policy
}  // namespace tenure
