#include "gclog/exhaustion_watch.hpp"

#include <algorithm>
#include <utility>

namespace tenure::gclog {
namespace {

// HotSpot's GCHeapFreeLimit: it gives up when full collections free less than this share.
constexpr double futile_share = 0.02;
// A heap this full has no room outside its survivor spaces.
constexpr double full_share = 0.85;
// Shenandoah turns one of so many degenerated collections into a full one, and may not log that.
constexpr int futile_degenerations = 3;

}  // namespace

bool ExhaustionWatch::is_shown_by(const Event& event, const HeapChange& heap) {
  const bool is_degenerated = event.pause_kind == "Degenerated GC";
  if (!is_degenerated && event.pause_kind != "Full") return false;
  const auto previous = static_cast<double>(std::exchange(size_after_latest_, heap.after).value_or(0));
  const auto before = static_cast<double>(heap.before);
  const auto [least, most] = std::minmax({previous, before, static_cast<double>(heap.after)});
  futile_in_a_row_ = least > 0 && least >= (1 - futile_share) * most ? futile_in_a_row_ + 1 : 0;

  const bool is_full = heap.capacity && before >= full_share * static_cast<double>(*heap.capacity);
  if (is_degenerated) return is_full && futile_in_a_row_ >= futile_degenerations;
  return futile_in_a_row_ > 0 &&
         (event.cause == Cause::allocation || (event.cause == Cause::unstated && is_full));
}

}  // namespace tenure::gclog
