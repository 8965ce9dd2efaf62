// Places a heap where narrow Fields can name it (see detail/field_word.hpp). Of the 16 GiB that they span,
// only the heap itself and a guard at the base are reserved.
#pragma once

#include <optional>

#include <tenure/detail/field_word.hpp>

#include "heap/address.hpp"
#include "os/reservation.hpp"

namespace tenure::internal {

// What a heap that can never be freed leaves of its window. A stuck task may still read that heap's Fields,
// so later heaps keep its base.
struct WindowRest {
  Address base;
  Address begin;
};

class FieldWindow {
 public:
  // Reserves as much of `wanted` as fits, aligned to a huge page. Throws std::bad_alloc.
  FieldWindow(std::size_t wanted, std::optional<WindowRest> rest);

  [[nodiscard]] Address base() const { return base_; }
  [[nodiscard]] Span heap() const { return {heap_.address(), heap_.address() + heap_.size()}; }

  os::Reservation& memory() { return heap_; }

  // Releases the heap's address space from about `used_end` on.
  WindowRest give_up_from(Address used_end);

 private:
  bool try_heap_at(Address begin, std::size_t wanted);

  Address base_ = 0;
  os::Reservation guard_;
  os::Reservation heap_;
};

}  // namespace tenure::internal
