// All of Tenure's C++ interface.
#pragma once

// First, which spares an error about a Field the chain of headers that led to it.
#include <tenure/field.hpp>

#include <tenure/algorithm.hpp>
#include <tenure/array.hpp>
#include <tenure/atomic_field.hpp>
#include <tenure/atomic_root.hpp>
#include <tenure/cleanup.hpp>
#include <tenure/deque.hpp>
#include <tenure/fiber.hpp>
#include <tenure/function.hpp>
#include <tenure/hash_map.hpp>
#include <tenure/hash_set.hpp>
#include <tenure/heap.hpp>
#include <tenure/leaks.hpp>
#include <tenure/lru_cache.hpp>
#include <tenure/make.hpp>
#include <tenure/native_memory.hpp>
#include <tenure/object.hpp>
#include <tenure/options.hpp>
#include <tenure/pin.hpp>
#include <tenure/reference.hpp>
#include <tenure/root.hpp>
#include <tenure/root_source.hpp>
#include <tenure/runtime_type.hpp>
#include <tenure/soft_cache.hpp>
#include <tenure/soft_policy.hpp>
#include <tenure/stats.hpp>
#include <tenure/string.hpp>
#include <tenure/tagged.hpp>
#include <tenure/thread_local.hpp>
#include <tenure/threads.hpp>
#include <tenure/tracer.hpp>
#include <tenure/vector.hpp>
#include <tenure/weak.hpp>
#include <tenure/weak_map.hpp>
