#pragma once

#include <cstdint>
#include <optional>

#include "gclog/event.hpp"

namespace tenure::gclog {

// Only ZGC logs that it has run out of memory. The others show it by their last resort: a second full
// collection, with next to nothing allocated since the first and next to nothing freed.
class ExhaustionWatch {
 public:
  // To be called with each event that has sizes, in order.
  bool is_shown_by(const Event& event, const HeapChange& heap);

 private:
  std::optional<std::uint64_t> size_after_latest_;
  int futile_in_a_row_ = 0;
};

}  // namespace tenure::gclog
