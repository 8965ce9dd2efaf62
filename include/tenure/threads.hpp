// Threads need no ceremony: they attach on first use, and none holds up a collection, whatever it is doing.
// These are for moving programs (docs/moving.md), for runtimes (docs/embedding.md), and for one rare case.
#pragma once

namespace tenure {

// Makes the calling thread known to the collector until it exits. Allocating, using a Root or writing a Field
// does this too. A thread that has only raw pointers calls it before it changes a variant or data that a hook
// reads. In a moving program it does so before it uses them at all.
void attach_thread();

// Stops here if a collection is waiting. While a RootSource is registered, a long loop that neither allocates
// nor blocks must call it. In a moving program it lets objects move.
void safepoint();

// "This thread does not touch the heap in here." Collections count it as stopped: they can move objects, and
// never need to signal it. The thread may still read and write the plain data of objects whose addresses it
// took before the scope, such as a buffer passed to read().
class BlockingScope {
 public:
  BlockingScope();
  ~BlockingScope();
  BlockingScope(const BlockingScope&) = delete;
  BlockingScope& operator=(const BlockingScope&) = delete;
};

}  // namespace tenure
