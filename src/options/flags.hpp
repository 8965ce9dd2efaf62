// The -XX: flags. Parsing, range checks and suggestions all work from this table, so a new flag is a member
// of Options and a row here.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>
#include <tenure/options.hpp>
#include <variant>

namespace tenure::internal {

inline constexpr std::size_t smallest_heap = std::size_t{2} << 20;
inline constexpr std::size_t largest_heap = std::size_t{1} << 40;
inline constexpr unsigned most_workers = 256;

// The parts of -XX:Name=value, -XX:+Name or -XX:-Name.
struct FlagText {
  explicit FlagText(std::string_view word) : text(word.substr(std::string_view("-XX:").size())) {}

  std::string_view text;
  bool has_sign = text.starts_with('+') || text.starts_with('-');
  bool has_value = text.find('=') != std::string_view::npos;
  std::string_view sign = text.substr(0, has_sign ? 1 : 0);
  std::string_view name = text.substr(0, text.find('=')).substr(sign.size());
  std::string_view value = has_value ? text.substr(text.find('=') + 1) : "";
};

struct Flag {
  template <class T>
  using Member = T Options::*;

  std::string_view name;
  std::variant<Member<bool>, Member<int>, Member<unsigned>, Member<std::size_t>, Member<double>,
               Member<std::optional<bool>>, Member<std::optional<unsigned>>,
               Member<std::optional<std::size_t>>, Member<std::string>>
      member;
  std::size_t min = 0;
  std::size_t max = std::numeric_limits<std::size_t>::max();

  bool is_switch() const {
    return std::holds_alternative<Member<bool>>(member) ||
           std::holds_alternative<Member<std::optional<bool>>>(member);
  }
};

inline constexpr auto flag_table = std::to_array<Flag>({
    {"InitialHeapSize", &Options::initial_heap_size, 0, largest_heap},
    {"MaxHeapSize", &Options::max_heap_size, smallest_heap, largest_heap},
    {"MaxRAM", &Options::max_ram, 1},
    {"InitialRAMPercentage", &Options::initial_ram_percentage, 0, 100},
    {"MaxRAMPercentage", &Options::max_ram_percentage, 0, 100},
    {"MinRAMPercentage", &Options::min_ram_percentage, 0, 100},
    {"AlwaysPreTouch", &Options::always_pre_touch},
    {"NewSize", &Options::new_size, 1, largest_heap},
    {"MaxNewSize", &Options::max_new_size, 1, largest_heap},
    {"NewRatio", &Options::new_ratio, 1, 1'000'000},
    {"SurvivorRatio", &Options::survivor_ratio, 1, 1'000'000},
    {"MaxTenuringThreshold", &Options::max_tenuring_threshold, 0, 16},
    {"AlwaysTenure", &Options::always_tenure},
    {"TargetSurvivorRatio", &Options::target_survivor_ratio, 0, 100},
    {"PretenureSizeThreshold", &Options::pretenure_size_threshold},
    {"HandlePromotionFailure", &Options::handle_promotion_failure},
    {"MinHeapFreeRatio", &Options::min_heap_free_ratio, 0, 100},
    {"MaxHeapFreeRatio", &Options::max_heap_free_ratio, 0, 100},
    {"MinHeapDeltaBytes", &Options::min_heap_delta_bytes},
    {"ShrinkHeapInSteps", &Options::shrink_heap_in_steps},
    {"UseGCOverheadLimit", &Options::use_gc_overhead_limit},
    {"GCTimeLimit", &Options::gc_time_limit, 0, 100},
    {"GCHeapFreeLimit", &Options::gc_heap_free_limit, 0, 100},
    {"SoftRefLRUPolicyMSPerMB", &Options::soft_ref_lru_policy_ms_per_mb},
    {"MaxDirectMemorySize", &Options::max_direct_memory_size},
    {"ParallelGCThreads", &Options::parallel_gc_threads, 1, most_workers},
    {"MaxGCPauseMillis", &Options::max_gc_pause_millis, 0, 3'600'000},
    {"InitiatingHeapOccupancyPercent", &Options::initiating_heap_occupancy_percent, 0, 100},
    {"ConservativeStacks", &Options::conservative_stacks},
    {"DisableExplicitGC", &Options::disable_explicit_gc},
    {"SuspendSignal", &Options::suspend_signal, 0, NSIG - 1},
    {"VerifyHeap", &Options::verify_heap},
    {"StressInterval", &Options::stress_interval},
    {"HeapDumpOnOutOfMemoryError", &Options::heap_dump_on_out_of_memory_error},
    {"HeapDumpPath", &Options::heap_dump_path},
});

}  // namespace tenure::internal
