#include <tenure/thread_local.hpp>

#include <pthread.h>

#include <memory>
#include <new>
#include <utility>

#include <tenure/make.hpp>

#include "os/report.hpp"
#include "roots/root_set.hpp"

namespace tenure::detail {
namespace {

using Values = ThreadLocalKey::Values;

// Unlike a thread_local Root, it outlasts all of the thread's thread_local objects, whose destructors may use
// it, and on the main thread all statics too.
__thread Root<Values>* owner __attribute__((tls_model("initial-exec")));

pthread_key_t owner_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    const auto release = [](void* /*the_same*/) { delete std::exchange(owner, nullptr); };
    if (::pthread_key_create(&created, release) != 0) os::fatal("cannot create a thread-specific key");
    return created;
  }();
  return key;
}

// Null if the thread has stored nothing in the present heap.
Values* find_values() { return owner != nullptr ? owner->get() : nullptr; }

[[gnu::noinline]] Values* make_values() {
  if (owner == nullptr) {
    auto fresh = std::make_unique<Root<Values>>();
    if (::pthread_setspecific(owner_key(), fresh.get()) != 0) throw std::bad_alloc();
    owner = fresh.release();
  }
  *owner = make<Values>();
  internal::RootSet::set_purpose(internal::RuntimeCall(), owner, internal::RootPurpose::thread_locals);
  return owner->get();
}

}  // namespace

Root<void> ThreadLocalKey::load() const {
  const Values* const values = find_values();
  return values != nullptr ? values->get(this) : nullptr;
}

bool ThreadLocalKey::is_set() const {
  const Values* const values = find_values();
  return values != nullptr && values->contains(this);
}

void ThreadLocalKey::store(const Root<void>& value) const {
  Values* const values = find_values();
  (values != nullptr ? values : make_values())->put(this, value);
}

void ThreadLocalKey::erase() const {
  if (Values* const values = find_values()) values->erase(this);
}

Root<Values> ThreadLocalKey::bequeath() {
  const Root<Values> values = find_values();
  if (!values) return nullptr;
  Root<Values> bequest = make<Values>();
  for (const auto& [key, value] : *values) {
    if (key->is_inheritable_) bequest->put(key, value);
  }
  return bequest;
}

void ThreadLocalKey::inherit(const Root<Values>& bequest) {
  if (!bequest) return;
  for (const auto& [key, value] : *bequest) key->store(value);
}

}  // namespace tenure::detail
