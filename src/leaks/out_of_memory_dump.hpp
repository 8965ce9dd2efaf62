#pragma once

#include "lifecycle/runtime.hpp"

namespace tenure::internal {

// Before OutOfMemory is thrown, outside a RuntimeCall. Does what -XX:+HeapDumpOnOutOfMemoryError asks.
void dump_on_out_of_memory(Runtime& runtime, const char* failure);

}  // namespace tenure::internal
