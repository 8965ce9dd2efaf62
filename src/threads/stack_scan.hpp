// The words on the stacks of a stopped world that point into the heap.
#pragma once

#include "os/mapped_vector.hpp"
#include "threads/mutator.hpp"
#include "threads/stack.hpp"

namespace tenure::internal {

// Where one stack's words end. A fiber's has no thread.
struct StackEnd {
  const Stack* stack;
  const Mutator* thread;
  std::size_t position;
};

struct StackScan {
  enum class Of : std::uint8_t {
    all,
    program,          // all but those of cleanup tasks
    ending_program,   // all, but on the program's only Roots own
    stirred_threads,  // what the last World::confirm has added
  };

  // Appends to `words`, and to `ends` if there are any.
  void run(Of which);

  Span heap;
  os::MappedVector<StackWord>& words;
  os::MappedVector<StackEnd>* ends = nullptr;
};

}  // namespace tenure::internal
