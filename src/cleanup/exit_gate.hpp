// Keeps cleanup tasks from running while the process destroys its statics, which they may use.
#pragma once

namespace tenure::internal::exit_gate {

// Waits briefly for the tasks inside.
void close();

// Makes exit() do that, before it destroys the statics that exist by the first call.
void arm();

// Around a task. enter() waits, as a blocked thread, while the gate is closed.
void enter();
void leave();

// A task of many steps leaves as soon as this is false.
bool is_open();

// While one exists the gate is open even during exit: a static's destructor is waiting for cleanup.
class Override {
 public:
  Override();
  ~Override();
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
};

void reset_after_fork();

}  // namespace tenure::internal::exit_gate
