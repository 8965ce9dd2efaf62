// The names of ../tenure/memory.hpp on std::shared_ptr. An object and its counts share one block: from
// mimalloc where time is measured, and from the C library where memory is.
#pragma once

#ifndef BENCH_ON_LIBC_MALLOC
#include <mimalloc.h>
#endif

#include <cstddef>
#include <memory>
#include <utility>

#define TENURE_FIELDS(...)

namespace bench {

#ifdef BENCH_ON_LIBC_MALLOC
template <class T>
using Allocator = std::allocator<T>;
#else
template <class T>
using Allocator = mi_stl_allocator<T>;
#endif

template <class T>
using Root = std::shared_ptr<T>;
template <class T>
using Field = std::shared_ptr<T>;
template <class T>
using Array = T[];

template <class T, class... Args>
Root<T> make(Args&&... args) {
  return std::allocate_shared<T>(Allocator<T>(), std::forward<Args>(args)...);
}

template <class T>
Root<Array<T>> make_array(std::size_t length) {
  return std::allocate_shared_for_overwrite<Array<T>>(Allocator<T>(), length);
}

struct ThreadScope {};

}  // namespace bench
