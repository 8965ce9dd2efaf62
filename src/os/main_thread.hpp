// A main thread that calls pthread_exit leaves the process to end with its last thread.
#pragma once

namespace tenure::os::main_thread {

// Call it once, as the library loads. The main thread calls `on_exit` if it ends before the process. In the
// child of a fork, the main thread is the one that forked.
void watch(void (*on_exit)()) noexcept;

// False also if another thread loaded the library, since only the main thread can arrange to tell of its end.
bool is_known_to_run();

}  // namespace tenure::os::main_thread
