// The baseline at a collection is the least that it or any later collection kept: the memory that never came
// back. Bursts of work and uncollected garbage cannot raise it, as long as it ends at a floor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gclog/growth.hpp"
#include "gclog/log.hpp"

namespace tenure::gclog {

// Logs round to whole MiB, and ZGC counts in pages of two.
inline constexpr std::uint64_t rounding_of_sizes = 2 << 20;

class Baseline {
 public:
  // Indices of collections, in order and not empty. Readings are taken at these where there are any near.
  using Marks = std::span<const std::size_t>;

  explicit Baseline(const Run& run);

  // How far the run had come since its first collection. That is the time the program ran, so that
  // back-to-back collections of a full heap do not pass for a long plateau. Without times it is the bytes
  // allocated.
  double progress_at(std::size_t collection) const { return progress_[collection]; }
  std::uint64_t size_at(std::size_t collection) const { return sizes_[collection]; }
  double length() const { return progress_.back(); }

  // Of the run up to the last mark.
  Evidence read(Marks marks) const;

 private:
  std::size_t first_from(double progress) const;
  std::size_t nearest(Marks marks, double ideal, double earliest, double latest) const;
  std::optional<Reading> earlier_high(Marks marks, std::size_t until) const;
  std::uint64_t margin(Marks marks, std::size_t from) const;

  std::span<const Collection> collections_;
  std::vector<double> progress_;
  std::vector<std::uint64_t> sizes_;
};

}  // namespace tenure::gclog
