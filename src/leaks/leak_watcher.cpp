// A full collection finds the paths to the watched objects that it left, and a listener then delivers them.
#include <unistd.h>

#include <stdexcept>
#include <utility>

#include <tenure/leaks.hpp>
#include <tenure/root.hpp>

#include "cleanup/guarded_call.hpp"
#include "inspect/watches.hpp"
#include "lifecycle/pause.hpp"
#include "options/text.hpp"
#include "os/output.hpp"

namespace tenure {

using internal::FoundLeak;
using internal::RuntimeCall;
using internal::WatchList;
using internal::WorldLock;

namespace {

template <class Work>
auto with_world_lock(Work work) {
  const RuntimeCall call;
  const WorldLock lock(call);
  return work();
}

void print_leak(const Leak& leak) {
  const std::string text = "tenure: " + internal::in_quotes(leak.name) + " has leaked. " + leak.path;
  os::write_all(STDERR_FILENO, std::as_bytes(std::span(text)));
}

std::vector<Leak> in_words(const std::vector<FoundLeak>& found) {
  os::GlobalSymbols symbols;
  std::vector<Leak> leaks;
  leaks.reserve(found.size());
  for (const FoundLeak& leak : found) leaks.push_back({leak.name, leak.path.format(symbols)});
  return leaks;
}

}  // namespace

struct LeakWatcher::State {
  struct Unlist {
    void operator()(WatchList* list) const {
      with_world_lock([&] { delete list; });
    }
  };

  explicit State(std::function<void(const Leak&)> on_leak)
      : listener([list = watches.get(), on_leak = std::move(on_leak)](const CollectionEvent& event) {
          if (event.kind != CollectionKind::full) return;
          for (const Leak& leak : in_words(with_world_lock([&] { return list->take_found(); })))
            internal::call_guarded({"callback", "tenure::LeakWatcher"}, [&] { on_leak(leak); });
        }) {}

  const std::unique_ptr<WatchList, Unlist> watches{with_world_lock([] { return new WatchList; })};
  const CollectionListener listener;
};

LeakWatcher::LeakWatcher(std::function<void(const Leak&)> on_leak)
    : state_(std::make_unique<State>(on_leak ? std::move(on_leak) : print_leak)) {}

LeakWatcher::~LeakWatcher() = default;

void LeakWatcher::watch(const void* object, std::string name) {
  if (internal::type_info_of(object) == nullptr)
    throw std::invalid_argument("tenure::LeakWatcher::watch: the pointer does not name a managed object");
  const Root<const void> owner(object);  // while it waits for the lock
  with_world_lock([&] { state_->watches->add(owner.get(), std::move(name)); });
}

std::vector<Leak> LeakWatcher::check() {
  std::vector<FoundLeak> found;
  {
    const RuntimeCall call;
    const WorldLock lock(call);
    internal::Runtime* const runtime = internal::Runtime::current();
    if (runtime == nullptr) return {};
    state_->watches->make_all_due();
    internal::Pause(*runtime, call, lock).collect(internal::requested_full);
    found = state_->watches->take_found();
  }
  return in_words(found);
}

}  // namespace tenure
