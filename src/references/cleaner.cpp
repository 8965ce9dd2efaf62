#include <stdexcept>
#include <utility>

#include <tenure/cleanup.hpp>
#include <tenure/make.hpp>

namespace tenure {

Cleaner::Cleaner(Key /*key*/, const void* object, std::function<void()>&& action)
    : Reference(ReferenceStrength::phantom, object, nullptr),
      action_(std::move(action)),
      registration_(*this) {
  request_on_cleared();
}

Cleaner::~Cleaner() = default;

Root<Cleaner> Cleaner::create_for(const void* object, std::function<void()>&& action) {
  if (object == nullptr || !action)
    throw std::invalid_argument("tenure::Cleaner::create: the object or the action is null");
  const Root<const void> owner(object);
  return make<Cleaner>(Key(), object, std::move(action));
}

void Cleaner::clean() {
  if (has_run_.exchange(true)) return;
  const std::function<void()> action = std::exchange(action_, nullptr);
  clear();
  registration_.store(detail::RootKind::strong, nullptr);  // last, since it may be the only owner
  action();
}

}  // namespace tenure
