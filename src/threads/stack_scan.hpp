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

class StackScan {
 public:
  enum class Of : std::uint8_t {
    all,
    changes,          // all that may point at a young object: see StackCards
    program,          // all but those of cleanup tasks
    ending_program,   // all, but on the program's only Roots own
    stirred_threads,  // what the last World::confirm has added
  };

  StackScan(Span heap, os::MappedVector<StackWord>& words, os::MappedVector<StackEnd>* ends = nullptr)
      : heap_(heap), words_(words), ends_(ends) {}

  // Appends to `words`, and to `ends` if there are any.
  void run(Of which);

  // After a collection's run.
  static void forget_changes();

  // How many bytes the runs have left out.
  [[nodiscard]] std::size_t skipped() const { return skipped_; }

 private:
  void add_stirred();
  void add(Stack& stack, const Mutator* thread, Of which);

  Span heap_;
  os::MappedVector<StackWord>& words_;
  os::MappedVector<StackEnd>* ends_;
  std::size_t skipped_ = 0;
};

}  // namespace tenure::internal
