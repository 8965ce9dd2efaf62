// All that a host sees of the plug-in.
#pragma once

#include <atomic>

namespace tenure::test {

struct Plugin {
  void (*open_heap)();
  void (*close_heap)();

  // Keeps `value` in objects of several kinds. One counts its death, as does a thread-local one and a dead
  // one.
  void (*store)(int value, std::atomic<int>* deaths);

  // After both kinds of collection, and their cleanup. Negative if the objects are gone, or disagree.
  int (*load)();

  // Whether a call of the C interface fails, and with a message.
  bool (*reports_errors)();
};

// Weak, so that a host can ask whether it has the plug-in built in.
extern "C" [[gnu::weak]] const Plugin* plugin();

}  // namespace tenure::test
