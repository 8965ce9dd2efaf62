// Calling an object's finalizer or destructor, on whichever thread is to do that.
#pragma once

#include "cleanup/cleanup_threads.hpp"
#include "cleanup/guarded_call.hpp"
#include "heap/type.hpp"

namespace tenure::internal {

// The caller owns an instance of `type`.
template <class Call>
void call_for_instance(const char* noun, const Type& type, Call call) {
  CleanupThreads::set_task_type(&type);
  call_guarded({noun, type.name()}, call);
  CleanupThreads::set_task_type(nullptr);
}

// The caller owns the object.
void run_finalizer(void* payload);

// The object is doomed.
void run_destructor(void* payload);

}  // namespace tenure::internal
