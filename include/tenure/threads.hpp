// Threads need no ceremony: they attach on first use and a blocked one never holds up a collection.
// These are for the remaining cases.
#pragma once

namespace tenure {

// Makes the calling thread known to the collector until it exits. Allocating, using a Root or writing a Field
// does this too. A thread that has only raw pointers calls it before it changes a variant or data that a hook
// reads, or calls store(). In a moving program (docs/moving.md) it does so before it uses them at all.
void attach_thread();

// Lets a waiting collection start. Call it in long loops that neither allocate nor block.
void safepoint();

// "This thread does not touch the heap in here." Collections go ahead without signalling the thread, so
// the system calls in the scope are never interrupted by Tenure. The thread may still read and write the
// plain data of objects whose addresses it took before the scope, such as a buffer passed to read().
class BlockingScope {
 public:
  BlockingScope();
  ~BlockingScope();
  BlockingScope(const BlockingScope&) = delete;
  BlockingScope& operator=(const BlockingScope&) = delete;
};

}  // namespace tenure
