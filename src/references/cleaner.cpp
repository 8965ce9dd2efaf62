#include <memory>
#include <stdexcept>

#include <tenure/cleanup.hpp>
#include <tenure/make.hpp>

#include "roots/root_set.hpp"

namespace tenure {

// Outside the heap, so that the action may hold Roots.
struct Cleaner::Registration {
  std::function<void()> action;
  Root<Cleaner> cleaner;
};

Cleaner::Cleaner(const void* object, Registration* registration)
    : Reference(ReferenceStrength::phantom, object, nullptr), registration_(registration) {
  registration->cleaner = this;
  internal::RootSet::set_purpose(&registration->cleaner, internal::RootPurpose::cleaner);
  request_on_cleared();
}

// It is still registered only if the whole heap is ending.
Cleaner::~Cleaner() { delete registration_.load(); }

Root<Cleaner> Cleaner::create_for(const void* object, std::function<void()> action) {
  if (object == nullptr || !action)
    throw std::invalid_argument("tenure::Cleaner::create: the object or the action is null");
  const Root<const void> owner(object);
  auto registration = std::make_unique<Registration>();
  registration->action = std::move(action);
  Root<Cleaner> cleaner = make<Cleaner>(object, registration.get());
  [[maybe_unused]] const Registration* const now_the_cleaners = registration.release();
  return cleaner;
}

void Cleaner::clean() {
  const std::unique_ptr<Registration> registration(registration_.exchange(nullptr));
  if (registration == nullptr) return;
  clear();
  registration->action();
}

}  // namespace tenure
