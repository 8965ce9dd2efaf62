// The C interface: roots, handles and fibers.
#include <algorithm>
#include <functional>
#include <utility>

#include <tenure/fiber.hpp>
#include <tenure/pin.hpp>
#include <tenure/root.hpp>
#include <tenure/root_source.hpp>

#include "capi/boundary.hpp"
#include "os/sanitizers.hpp"
#include "roots/root_set.hpp"
#include "threads/mutator.hpp"

using namespace tenure;
using namespace tenure::capi;

// NOLINTBEGIN(readability-identifier-naming): C's names
struct tenure_roots {
  RootSource source;
  Pin<void> pin;
};

struct tenure_handle {
  detail::RootKind kind;
  detail::RootCell cell;
};

struct tenure_fiber {
  FiberStack stack;
};
// NOLINTEND(readability-identifier-naming)

namespace {

// A runtime drops the result for a root that it will never remove, and that is no leak.
tenure_roots* new_roots(const char* name, std::function<void(Tracer&)> trace, const Root<void>& pinned = {}) {
  auto* const roots = new tenure_roots{{required(name, "the name"), std::move(trace)}, Pin<void>(pinned)};
  os::exempt_from_leak_check(roots);
  return roots;
}

detail::RootKind kind_from_c(tenure_handle_kind kind) {
  switch (kind) {
    case TENURE_HANDLE_STRONG:
      return detail::RootKind::strong;
    case TENURE_HANDLE_PINNED:
      return detail::RootKind::pinning;
    case TENURE_HANDLE_WEAK:
      return detail::RootKind::weak;
  }
  throw std::invalid_argument("unknown kind of handle");
}

}  // namespace

tenure_roots* tenure_add_roots(const char* name, void (*trace)(tenure_tracer*, void*), void* context) {
  return guarded([&] {
    return new_roots(name, [trace = required(trace, "the callback"), context](Tracer& tracer) {
      trace(capi::to_c(tracer), context);
    });
  });
}

tenure_roots* tenure_add_global(const char* name, void* slot, const tenure_encoding* encoding) {
  return guarded([&] {
    if (detail::is_in_heap(slot))
      throw std::invalid_argument(
          "a global cannot be inside a managed object; describe it as a slot of its type");
    const auto trace = [word = static_cast<void**>(required(slot, "the slot")),
                        rule = encoding_from_c(encoding)](Tracer& tracer) { tracer.strong(*word, rule); };
    return new_roots(name, trace);
  });
}

tenure_roots* tenure_add_constant(const char* name, void* object) {
  return guarded([&] {
    const Root<void> owner(required(object, "the object"));
    const auto trace = [slot = object](Tracer& tracer) mutable { tracer.strong(slot); };
    return new_roots(name, trace, owner);
  });
}

void tenure_remove_roots(tenure_roots* roots) { delete roots; }

tenure_handle* tenure_handle_new(tenure_handle_kind kind, void* object) {
  return guarded([&] {
    const Root<void> owner(object);
    const detail::RootKind root_kind = kind_from_c(kind);
    auto* const handle = new tenure_handle{root_kind, {root_kind, owner.get()}};
    internal::RootSet::set_purpose(internal::RuntimeCall(), &handle->cell, internal::RootPurpose::c_handle);
    return handle;
  });
}

void* tenure_handle_get(const tenure_handle* handle) {
  return handle->kind == detail::RootKind::weak ? handle->cell.load_weak() : handle->cell.load();
}

void tenure_handle_set(tenure_handle* handle, void* object) {
  const Root<void> owner(object);
  handle->cell.store(handle->kind, owner.get());
}

void tenure_handle_free(tenure_handle* handle) { delete handle; }

tenure_scope tenure_scope_open() { return internal::RuntimeCall().mutator().current_stack().locals.size(); }

void* tenure_local(void* object) {
  const internal::RuntimeCall call;
  call.mutator().current_stack().locals.push_back(object);
  return object;
}

void tenure_scope_close(tenure_scope scope) {
  const internal::RuntimeCall call;
  os::MappedVector<void*>& locals = call.mutator().current_stack().locals;
  locals.truncate(std::min(scope, locals.size()));
}

tenure_fiber* tenure_fiber_register(void* low, size_t size) {
  return guarded([&] { return new tenure_fiber{{low, size}}; });
}

void tenure_fiber_unregister(tenure_fiber* fiber) { delete fiber; }

tenure_suspension* tenure_fiber_suspend() {
  return reinterpret_cast<tenure_suspension*>(&internal::suspend_current_stack());
}

void tenure_fiber_resume(tenure_suspension* suspension) {
  internal::resume_stack(*reinterpret_cast<internal::Stack*>(suspension));
}
