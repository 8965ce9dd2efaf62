// Fragments that were destroyed: the platform's, the support library's and AndroidX's.
#include "hprof/enums.hpp"
#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

// A Fragment that has not been added yet has no manager either, but none of its callbacks has run.
bool has_left_its_manager(const Heap& heap, Node fragment, std::string_view type) {
  return heap.dump.is_null(fragment, "mFragmentManager", type) &&
         heap.dump.number_field(fragment, "mCalled", type) != 0;
}

// The registry's class differs by library. Its field is the last of the name, after any subclass's.
std::optional<std::string> lifecycle_state(const Heap& heap, Node fragment, std::string_view type) {
  const auto registry = heap.dump.object_field(fragment, "mLifecycleRegistry", type);
  if (!registry) return std::nullopt;
  hprof::Datum state;
  for (const hprof::FieldDatum& field : heap.dump.fields_of(*registry)) {
    if (field.name == "state" || field.name == "mState") state = field.datum;
  }
  const Node* constant = std::get_if<Node>(&state);
  return constant ? hprof::constant_name(heap.dump, *constant) : std::nullopt;
}

// From version 1.1, AndroidX gives a removed Fragment a fresh lifecycle. A state that cannot be read, as in a
// stripped dump, leaves the manager to go by.
bool is_destroyed_fragment(const Heap& heap, Node fragment, std::string_view type) {
  const std::optional<std::string> state = lifecycle_state(heap, fragment, type);
  if (state == "CREATED" || state == "STARTED" || state == "RESUMED") return false;
  return state == "DESTROYED" || has_left_its_manager(heap, fragment, type);
}

}  // namespace

Findings android_fragments(const Heap& heap) {
  Findings findings;
  for (const char* type :
       {"android.app.Fragment", "android.support.v4.app.Fragment", "androidx.fragment.app.Fragment"})
    findings.push_back(
        {"android_fragment",
         live_instances_where(heap, type, [&](Node node) { return is_destroyed_fragment(heap, node, type); }),
         titled(heap, "Destroyed Fragment ", "Its life is over, but it is still strongly reachable.")});
  return findings;
}

}  // namespace tenure::leaks
