// Calls a trace hook on an object that another thread may be in the middle of changing. The hook may then
// take any bits for a count, and would go on far beyond the object.
#include <csetjmp>

#include <tenure/tracer.hpp>

#include "heap/scan.hpp"

namespace tenure {
namespace internal {
namespace {

// A pause cannot throw, and a hook holds nothing that needs releasing.
class Guard final : public Tracer {
 public:
  explicit Guard(Tracer& inner)
      : Tracer(inner.studies_layout()), inner_(inner), bounds_(Object::of_payload(inner.holder)->extent()) {}

  bool run(Hook hook, void* part) {
    if (_setjmp(way_out_) != 0) return false;  // NOLINT(cert-err52-cpp)
    hook(part, *this);
    return true;
  }

  void visit(Slot slot) override { inner_.visit(checked(slot)); }
  void visit_weak(Slot slot) override { inner_.visit_weak(checked(slot)); }
  void visit_ephemeron(Slot key, Slot value, std::size_t* cleared) override {
    inner_.visit_ephemeron(checked(key), checked(value), cleared);
  }

 private:
  bool on_variable_layout(Address begin, Address end) override {
    check(begin);
    return inner_.enter_variable_layout(reinterpret_cast<void*>(begin), reinterpret_cast<void*>(end));
  }
  void on_leftovers(Address begin, Address end) override {
    check(begin);
    inner_.note_leftovers(reinterpret_cast<void*>(begin), reinterpret_cast<void*>(end));
  }

  void check(Address address) {
    if (!bounds_.contains(address)) _longjmp(way_out_, 1);  // NOLINT(cert-err52-cpp)
  }
  Slot checked(Slot slot) {
    check(slot.address());
    return slot;
  }

  Tracer& inner_;
  Span bounds_;
  std::jmp_buf way_out_{};
};

}  // namespace
}  // namespace internal

void Tracer::call_hook_warily(Hook hook, void* part, const void* end) {
  if (internal::Guard(*this).run(hook, part)) return;
  internal::for_each_place({detail::address_of(part), detail::address_of(end)},
                           [&](detail::Slot slot) { visit(slot); });
}

}  // namespace tenure
