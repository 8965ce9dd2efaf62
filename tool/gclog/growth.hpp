// Whether what survives collection keeps growing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gclog/log.hpp"

namespace tenure::gclog {

enum class Verdict { growing, steady, unknown };

// A size, and the collection at which the chart shows it.
struct Reading {
  std::size_t collection;
  std::uint64_t size;
};

// All that the verdict rests on.
struct Evidence {
  // Of the baseline.
  Reading first;
  Reading middle;
  Reading last;
  std::optional<Reading> earlier_high;
  std::uint64_t margin;
};

struct Growth {
  // The two sizes that the explanation compares.
  struct Sizes {
    std::uint64_t earlier;
    std::uint64_t latest;
  };

  Verdict verdict = Verdict::unknown;
  std::string explanation;
  std::optional<Sizes> sizes = std::nullopt;
  std::optional<Evidence> evidence = std::nullopt;
};

Growth judge_growth(const Run& run);

}  // namespace tenure::gclog
