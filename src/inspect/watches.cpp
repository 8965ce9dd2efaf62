#include "inspect/watches.hpp"

#include <utility>

#include "inspect/path_writer.hpp"
#include "os/immortal.hpp"

namespace tenure::internal {
namespace {

constinit os::Immortal<os::MappedVector<WatchList*>> watch_lists;
constinit os::Immortal<PathStore> found_paths;

const Object* object_if_due(const Watch& watch, const Space& space) {
  return watch.state == Watch::State::due ? watch.object_in(space) : nullptr;
}

}  // namespace

Watch::Watch(const void* target, std::string given_name)
    : cell(RootKind::weak, detail::erase_type(target)), name(std::move(given_name)) {}

os::MappedVector<WatchList*>& WatchList::all() { return watch_lists.value; }

WatchList::WatchList() { all().push_back(this); }

WatchList::~WatchList() {
  all().erase_if([&](const WatchList* list) { return list == this; });
  release_paths_if_read();
}

void WatchList::add(const void* object, std::string name) {
  if (watches_.size() >= 2 * size_after_forgetting_) forget_dead();
  watches_.emplace_back(object, std::move(name));
}

void WatchList::forget_dead() {
  watches_.remove_if([](const Watch& watch) {
    return watch.state != Watch::State::found && watch.cell.load_weak() == nullptr;
  });
  size_after_forgetting_ = watches_.size();
}

void WatchList::make_all_due() {
  for (Watch& watch : watches_) watch.state = Watch::State::due;
}

std::vector<FoundLeak> WatchList::take_found() {
  std::vector<FoundLeak> leaks;
  for (Watch& watch : watches_) {
    if (watch.state != Watch::State::found) continue;
    leaks.push_back({watch.name, found_paths.value.read(watch.path)});
    watch.state = Watch::State::reported;
  }
  forget_dead();
  release_paths_if_read();
  return leaks;
}

void WatchList::release_paths_if_read() {
  if (found_paths.value.text.size() == 0) return;
  bool any_is_unread = false;
  for_each_watch([&](const Watch& watch) { any_is_unread |= watch.state == Watch::State::found; });
  if (!any_is_unread) found_paths.value.reset();
}

bool WatchList::any_is_due(const Space& space) {
  bool is_due = false;
  for_each_watch([&](const Watch& watch) { is_due |= object_if_due(watch, space) != nullptr; });
  return is_due;
}

bool WatchList::find_leaks(const HeapGraph& graph) {
  os::MappedVector<const Object*> targets;
  for_each_watch([&](const Watch& watch) {
    if (const Object* const object = object_if_due(watch, graph.space)) targets.push_back(object);
  });
  PathWriter writer(graph, {.purpose = PathSearch::Purpose::find_leaks, .targets = targets},
                    found_paths.value);
  if (!writer.is_complete()) return false;
  for_each_watch([&](Watch& watch) {
    const Object* const object = object_if_due(watch, graph.space);
    if (object == nullptr || writer.reachability_of(object) != Reachability::strong) return;
    watch.path = writer.write(object);
    watch.state = Watch::State::found;
  });
  return true;
}

}  // namespace tenure::internal
