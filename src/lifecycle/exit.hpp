// At a normal exit, dead objects are destroyed while the program's statics still live, and then cleanup ends.
//
// exit() first destroys its thread's thread_local objects, so one of the main thread's comes before any
// static. For another thread that looks like the thread's own end. There a handler of atexit has to do, which
// comes before the statics that existed when it was registered.
#pragma once

namespace tenure::internal {

// Once, as the library loads.
void watch_main_threads_exit();

// Outside a RuntimeCall, as a type with cleanup gets its first instance: its constructor may have made a
// static that its destructor needs.
void prepare_for_exit();

}  // namespace tenure::internal
