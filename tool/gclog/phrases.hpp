// The phrases that both formats have, and what they mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gclog/event.hpp"
#include "gclog/scanner.hpp"

namespace tenure::gclog {

inline constexpr double longest_pause_milliseconds = 1e9;

// "Young (Normal) (G1 Evacuation Pause)" has the name "Young".
struct Title {
  std::string_view name;
  std::string_view remarks;
};

Title take_title(Scanner& scanner);

// "56M", Java 8's "56.0M", or ZGC's "56M(88%)"
std::optional<std::uint64_t> take_size(Scanner& scanner);

// "6M->1M(64M)". Takes nothing unless the whole change is there.
std::optional<HeapChange> take_heap_change(Scanner& scanner);

Cause cause_in(std::string_view remarks);

// Shenandoah names the generation only if it has generations.
Scope scope_of_shenandoah(const Title& title);

// Makes `event`, whose `heap` is set, the pause that -Xlog would give this title.
void describe_pause(const Title& title, Event& event);

}  // namespace tenure::gclog
