#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <tenure/tenure.hpp>

#include "everyday/operation.h"
#include "harness/random.hpp"

namespace bench {

std::vector<operation> object_operations();
std::vector<operation> pointer_operations();
std::vector<operation> reference_operations();
std::vector<operation> container_operations();

// Calls body(number), which does the operation `times` times, until the time is up.
template <class Body>
void repeat(std::size_t times, Body body) {
  for (std::size_t number = 0, end = 0; number != (end += next_batch(times));) {
    for (; number != end; ++number) body(number);
  }
}

template <class Body>
void repeat(Body body) {
  repeat(1, body);
}

// The compiler must compute the value, and may assume nothing about memory afterwards.
template <class T>
[[gnu::always_inline]] inline void use(T value) {
  asm volatile("" : : "r"(value) : "memory");
}

template <class T>
[[gnu::always_inline]] inline T unknown(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

inline std::size_t pick(std::size_t number, std::size_t count) { return reduce(scramble(number), count); }

struct Small {
  long value = 0;
};

// What the two ways to write an operation have in common.
struct OnTenure {
  template <class T>
  using Owner = tenure::Root<T>;
  template <class T>
  using Member = tenure::Field<T>;

  template <class T, class... Args>
  [[gnu::always_inline]] static Owner<T> make(Args&&... args) {
    return tenure::make<T>(std::forward<Args>(args)...);
  }
};

struct OnStd {
  template <class T>
  using Owner = std::shared_ptr<T>;
  template <class T>
  using Member = std::shared_ptr<T>;

  template <class T, class... Args>
  [[gnu::always_inline]] static Owner<T> make(Args&&... args) {
    return std::make_shared<T>(std::forward<Args>(args)...);
  }
};

template <class On>
auto make_many(std::size_t count) {
  std::vector<typename On::template Owner<Small>> objects;
  objects.reserve(count);
  for (std::size_t index = 0; index < count; ++index)
    objects.push_back(On::template make<Small>(static_cast<long>(index * 7919 % count)));
  return objects;
}

}  // namespace bench
