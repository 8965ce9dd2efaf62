// Hierarchies of Views that can never be shown again. Other detached Views may be caches.
#include "leaks/rules/android_context.hpp"
#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

constexpr std::string_view view_class = "android.view.View";

bool is_top_view(const Heap& heap, Node view) {
  const auto parent = heap.dump.object_field(view, "mParent", view_class);
  return !parent || !heap.dump.is_a(*parent, view_class);
}

bool is_window_root(const Heap& heap, Node view) {
  const auto layout = heap.dump.object_field(view, "mLayoutParams", view_class);
  return heap.dump.class_of(view).name.ends_with("DecorView") ||
         (layout && heap.dump.is_a(*layout, "android.view.WindowManager$LayoutParams"));
}

bool was_detached(const Heap& heap, Node view) {
  return heap.dump.is_null(view, "mAttachInfo", view_class) &&
         is_set(heap, view, "mWindowAttachCount", view_class);
}

std::optional<Node> destroyed_activity_of(const Heap& heap, Node view) {
  return destroyed_activity_behind(heap, heap.dump.object_field(view, "mContext", view_class));
}

}  // namespace

Findings android_views(const Heap& heap) {
  const auto is_dead = [&](Node view) {
    return is_top_view(heap, view) &&
           (destroyed_activity_of(heap, view) || (is_window_root(heap, view) && was_detached(heap, view)));
  };
  const auto describe = [&heap](const Leak& leak) {
    const auto activity = destroyed_activity_of(heap, leak.object);
    return Wording{"Dead View " + heap.name_of(leak.object),
                   activity ? "Its mContext leads to the destroyed Activity " + heap.name_of(*activity) + "."
                            : "It is the root of a window that was taken off the screen."};
  };
  return {{"android_view", live_instances_where(heap, view_class, is_dead), describe}};
}

}  // namespace tenure::leaks
