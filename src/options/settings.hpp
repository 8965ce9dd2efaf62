// Options made final: the environment laid over the program's choices, and defaults fitted to the machine.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tenure/options.hpp>
#include <vector>

#include "os/limits.hpp"
#include "os/units.hpp"

namespace tenure::internal {

inline constexpr std::size_t space_alignment = 64 * kib;

// Heap sizes are multiples of 2 MiB and young sizes of 64 KiB. An initial size is at most its maximum, and
// so is Old's, the difference. A young size is at least 192 KiB and leaves at least 64 KiB to Old.
struct Settings {
  Options options;  // after TENURE_OPTIONS, validated

  std::size_t max_heap = 0;
  std::size_t initial_heap = 0;
  std::size_t max_young = 0;  // young sizes include both survivor spaces
  std::size_t initial_young = 0;

  unsigned survivor_ratio = 0;
  unsigned new_ratio = 0;
  unsigned max_tenuring_threshold = 0;  // 0 under AlwaysTenure
  unsigned workers = 0;

  bool address_space_is_limited = false;
  bool initial_heap_is_explicit = false;
  bool is_frugal = false;          // no size was given, so the heap follows the program's needs
  bool young_is_fixed = false;     // -Xmn, NewSize, MaxNewSize or NewRatio was given
  bool survivor_is_fixed = false;  // SurvivorRatio was given

  std::vector<std::string> warnings;  // about sizes that had to be changed; GcLog::announce prints them
};

// Throws std::invalid_argument.
Settings resolve(Options options);

// The same as a pure function, with `environment` as the text of TENURE_OPTIONS.
Settings resolve(Options options, std::string_view environment, const os::Limits& machine);

}  // namespace tenure::internal
