#include "cleanup/listeners.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include <tenure/threads.hpp>

#include "cleanup/guarded_call.hpp"

namespace tenure {
namespace internal {
namespace {

using Callback = std::function<void(const CollectionEvent&)>;

struct Registry {
  // Held during a call, so that removal waits for it. Recursive, so that a listener can remove itself.
  std::recursive_mutex mutex;
  std::map<std::uint64_t, std::shared_ptr<const Callback>> callbacks;
};

constinit std::atomic<std::uint64_t> newest_listener{0};
constinit std::atomic<std::size_t> listener_count{0};

Registry& registry() {
  static auto* const registry = new Registry;  // the cleanup thread may outlive static destructors
  return *registry;
}

std::unique_lock<std::recursive_mutex> lock_registry() {
  std::unique_lock lock(registry().mutex, std::try_to_lock);
  if (!lock) {
    const BlockingScope blocking;
    lock.lock();
  }
  return lock;
}

}  // namespace

std::optional<Notice> notice_for(const CollectionEvent& event) {
  if (listener_count.load() == 0) return std::nullopt;
  return Notice{event, newest_listener.load()};
}

void deliver(const Notice& notice) {
  const auto lock = lock_registry();
  const auto& callbacks = registry().callbacks;
  for (auto next = callbacks.begin(); next != callbacks.end() && next->first <= notice.newest_listener;) {
    const auto [id, callback] = *next;
    call_guarded({"collection listener", ""}, [&call = *callback, &notice] { call(notice.event); });
    next = callbacks.upper_bound(id);
  }
}

void unlock_listeners_after_fork() {
  if (newest_listener.load() != 0) std::construct_at(&registry().mutex);
}

}  // namespace internal

CollectionListener::CollectionListener(std::function<void(const CollectionEvent&)> on_collection) {
  const auto lock = internal::lock_registry();
  id_ = ++internal::newest_listener;
  internal::registry().callbacks.emplace(
      id_, std::make_shared<const internal::Callback>(std::move(on_collection)));
  ++internal::listener_count;
}

CollectionListener::~CollectionListener() {
  const auto lock = internal::lock_registry();
  internal::registry().callbacks.erase(id_);
  --internal::listener_count;
}

}  // namespace tenure
