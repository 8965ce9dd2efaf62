// Ends a process whose main thread called pthread_exit, and that only busy threads of Tenure's keep alive.
// Idle ones retire by themselves (own_thread.hpp), but one that is stuck in a finalizer cannot.
#pragma once

namespace tenure::os {

// Whether every thread that is left is one of Tenure's. It reads a file in /proc.
bool program_has_ended();

// Starts a thread that calls exit(0) once that is so. It lasts while Tenure has any other.
void exit_when_program_ends();

}  // namespace tenure::os
