#include "leaks/root_cycles.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <cstdio>
#include <optional>

#include "inspect/path_search.hpp"
#include "lifecycle/pause.hpp"

namespace tenure::internal {
namespace {

struct Member {
  const Type* type;
  std::size_t offset;
  auto operator<=>(const Member&) const = default;
};

struct Blame {
  Member member;
  std::size_t bytes;
};

Member commonest(os::MappedVector<Member>& members) {
  std::ranges::sort(members);
  std::span<const Member> longest;
  for (const Member* first = members.begin(); first != members.end();) {
    const Member* const end = std::upper_bound(first, static_cast<const Member*>(members.end()), *first);
    if (static_cast<std::size_t>(end - first) > longest.size()) longest = {first, end};
    first = end;
  }
  return longest.front();
}

std::optional<Blame> find_blame(const HeapGraph& graph) {
  os::MappedVector<const Object*> owners;
  for (const GraphRoot& root : graph.roots()) {
    if (root.is_owned()) owners.push_back(graph.index.containing(root.owners_word));
  }
  PathSearch search(graph);
  if (owners.empty() || !search.run({PathSearch::Purpose::find_garbage, owners})) return std::nullopt;
  const auto is_garbage = [&](const Object* object) {
    return search.arrival_at(object).by == Arrival::By::nothing;
  };

  os::MappedVector<Member> members;
  for (const GraphRoot& root : graph.roots()) {
    const Object* const owner = root.is_owned() ? graph.index.containing(root.owners_word) : nullptr;
    if (owner != nullptr && is_garbage(owner))
      members.push_back({&owner->type(), root.owners_word - address_of(owner->payload())});
  }
  if (members.empty()) return std::nullopt;
  std::size_t bytes = 0;
  graph.space.for_each_object(
      [&](const Object* object) { bytes += is_garbage(object) ? object->size() : 0; });
  if (bytes < graph.space.usage.used() / 8) return std::nullopt;
  return Blame{commonest(members), bytes};
}

}  // namespace

OutOfMemory blame_root_cycles(const char* failure) {
  const RuntimeCall call;
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr || !runtime->has_made_holders.load()) return OutOfMemory(failure);
  std::optional<Blame> blame;
  {
    const Standstill standstill(call, lock);
    Collector::retire_allocators();
    // A list that cannot grow would end the program, and the system may be short of memory too.
    const std::size_t cells = RootSet::get().rough_cell_count(RootKind::strong);
    const std::size_t needed = cells * 4 * sizeof(GraphRoot) + runtime->space.usage.used();
    if (cells != 0 && os::Mapping().resize(needed)) blame = find_blame(graph_of(*runtime));
  }
  if (!blame) return OutOfMemory(failure);

  constexpr std::size_t longest_name = 150;
  std::array<char, 320> message{};
  std::snprintf(message.data(), message.size(),
                "%s: %zu MiB is in cycles of Roots that %.*s owns at offset %zu. List that member in "
                "TENURE_FIELDS, or use Function for std::function",
                failure, blame->bytes / mib, TENURE_TEXT(blame->member.type->name().substr(0, longest_name)),
                blame->member.offset);
  return OutOfMemory(message.data());
}

}  // namespace tenure::internal
