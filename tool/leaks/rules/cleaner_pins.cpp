// Objects that a Cleaner never cleans, because nothing but their own cleaning action keeps them alive.
#include "leaks/rules/rules.hpp"
#include "leaks/rules/weak_tables.hpp"

namespace tenure::leaks {

Findings cleaner_pins(const Heap& heap) {
  return {{"cleaner_pin",
           values_that_pin_their_keys(heap, "jdk.internal.ref.CleanerImpl$PhantomCleanableRef", "action"),
           [&heap](const Leak& leak) {
             return Wording{heap.name_of(leak.chain_end) + " pinned by its cleaning action",
                            "Only the action that was registered with a Cleaner keeps it alive, so that "
                            "action never runs. It must not refer to the object."};
           },
           CutAt::last_reference}};
}

}  // namespace tenure::leaks
