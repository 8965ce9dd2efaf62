#pragma once

namespace tenure::graph {

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or gcc takes a function that only prefetches to do nothing, and drops the calls to it
}

}  // namespace tenure::graph
