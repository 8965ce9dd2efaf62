#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hprof/dump.hpp"
#include "hprof/retention.hpp"

namespace tenure::hprof {

struct Tally {
  std::uint64_t count = 0;
  std::uint64_t size = 0;

  Tally& operator+=(const Tally& other) {
    count += other.count;
    size += other.size;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

// Class objects count as its instances.
inline constexpr std::string_view class_of_classes = "java.lang.Class";

// Classes of one name share a row.
struct HistogramRow {
  std::string class_name;
  Tally all{};                      // garbage included
  Tally reachable{};                // strongly
  std::uint64_t retained_size = 0;  // by its instances, each byte once even where one retains another
};

struct Histogram {
  std::vector<HistogramRow> rows;  // by name
  Tally all;
  Tally reachable;
};

// Generated classes have names that differ from run to run. `stable` files them under what stays the same.
enum class Naming : std::uint8_t { exact, stable };

Histogram histogram_of(const Dump& dump, const Retention& retention, Naming naming = Naming::exact);

}  // namespace tenure::hprof
