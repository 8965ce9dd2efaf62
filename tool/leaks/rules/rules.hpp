// The rules. Each is a file of the same name, and takes time about linear in the objects it looks at.
#pragma once

#include "leaks/finding.hpp"
#include "leaks/heap.hpp"

namespace tenure::leaks {

Findings accumulations(const Heap& heap);
Findings android_activities(const Heap& heap);
Findings android_fragments(const Heap& heap);
Findings android_message_queues(const Heap& heap);
Findings android_services(const Heap& heap);
Findings android_views(const Heap& heap);
Findings class_loaders(const Heap& heap);
Findings cleaner_pins(const Heap& heap);
Findings finalizer_backlog(const Heap& heap);
Findings native_buffers(const Heap& heap);
Findings thread_locals(const Heap& heap);
Findings watched_objects(const Heap& heap);
Findings weak_hash_map_pins(const Heap& heap);

}  // namespace tenure::leaks
