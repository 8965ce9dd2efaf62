// What the threads' stacks say, and what they leave out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leaks/heap.hpp"

namespace tenure::leaks {

struct Local {
  std::uint32_t depth;  // of its frame
  Node object;
  std::uint64_t size;  // that it retains, with what the frames that it called have of it
};

struct FailedThread {
  Node thread;
  std::string name;
  std::vector<std::string> stack;                  // the innermost frame is first
  std::optional<std::uint32_t> application_depth;  // of the application's innermost frame
  std::vector<Local> locals;                       // those that hold much of the heap, largest first
};

// The thread for which the JVM wrote the dump, as it ran out of memory.
std::optional<FailedThread> thread_out_of_memory(const Heap& heap);

// How many virtual threads wait with a stack that the dump lacks, as JDK 21's does.
std::uint64_t count_missing_stacks(const Heap& heap);

}  // namespace tenure::leaks
