#include "leaks/native_memory.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tenure::leaks {
namespace {

using hprof::Node;

struct CleanerLayout {
  std::string_view class_name;
  std::string_view action;
};

constexpr std::array cleaner_layouts{
    CleanerLayout{"sun.misc.Cleaner", "thunk"}, CleanerLayout{"jdk.internal.ref.Cleaner", "thunk"},
    CleanerLayout{"java.nio.BufferCleaner$PhantomCleaner", "action"}};  // JDK 26

// It then links to itself, or from JDK 26 has left its list.
bool has_run(const hprof::Dump& dump, Node cleaner, std::string_view class_name) {
  return dump.object_field(cleaner, "prev", class_name) == cleaner ||
         dump.is_null(cleaner, "node", class_name);
}

std::int64_t bytes_freed_by(const hprof::Dump& dump, Node cleaner, const CleanerLayout& layout) {
  constexpr std::string_view registry_class = "libcore.util.NativeAllocationRegistry";
  const auto thunk = dump.object_field(cleaner, layout.action, layout.class_name);
  if (!thunk || has_run(dump, cleaner, layout.class_name)) return 0;
  if (dump.class_of(*thunk).name == "java.nio.DirectByteBuffer$Deallocator")
    return dump.number_field(*thunk, "address") == 0 ? 0 : dump.number_field(*thunk, "capacity").value_or(0);
  const auto registry = dump.object_field(*thunk, "this$0");
  if (!registry) return 0;
  // The lowest bit says whether the memory came from malloc.
  return dump.number_field(*registry, "size", registry_class).value_or(0) & ~std::int64_t{1};
}

}  // namespace

NativeMemory::NativeMemory(const hprof::Dump& dump, const hprof::Retention& retention)
    : retention_(retention) {
  std::vector<std::pair<std::size_t, std::uint64_t>> live;  // the owner's position, and the size
  for (const CleanerLayout& layout : cleaner_layouts) {
    for (const Node cleaner : dump.instances_of(layout.class_name)) {
      const std::int64_t size = bytes_freed_by(dump, cleaner, layout);
      if (size <= 0) continue;
      ++buffer_count_;
      size_ += static_cast<std::uint64_t>(size);
      const auto owner = dump.object_field(cleaner, "referent", "java.lang.ref.Reference");
      if (owner && retention.is_reachable(*owner)) live.emplace_back(retention.position_of(*owner), size);
    }
  }
  std::ranges::sort(live);
  for (const auto& [position, size] : live) {
    owners_.push_back(retention.in_dominator_order()[position]);
    sizes_before_.push_back(sizes_before_.back() + size);
  }
}

std::uint64_t NativeMemory::retained_by(Node node) const {
  if (!retention_.is_reachable(node)) return 0;
  const auto size_before = [&](std::size_t position) {
    const auto later = std::ranges::lower_bound(owners_, position, {},
                                                [&](Node owner) { return retention_.position_of(owner); });
    return sizes_before_[static_cast<std::size_t>(later - owners_.begin())];
  };
  const std::size_t first = retention_.position_of(node);
  return size_before(first + retention_.retained_count(node)) - size_before(first);
}

}  // namespace tenure::leaks
