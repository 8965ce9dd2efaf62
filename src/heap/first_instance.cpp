#include "heap/first_instance.hpp"

#include <algorithm>

#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

class LayoutStudy final : public Tracer {
 public:
  explicit LayoutStudy(const Object* object)
      : Tracer(true), payload_(address_of(object->payload())), end_(object->extent().end) {}

  void visit(Slot slot) override {
    is_plain &= slot.size() == field_size && place_of(slot.address()) < detail::mask_length;
    on_leftovers(slot.address(), slot.address() + field_size);
  }
  void visit_weak(Slot slot) override {
    visit(slot);
    is_plain = false;
  }
  void visit_reference(Reference& /*reference*/, Slot referent) override { visit_weak(referent); }
  void visit_ephemeron(Slot key, Slot value, std::size_t* /*cleared*/) override {
    visit_weak(key);
    visit_weak(value);
  }

  std::uint64_t listed = 0;  // the places where a Field is rightly made, in every instance
  bool is_plain = true;      // those are all its slots, and all are strong Fields

 private:
  [[nodiscard]] std::size_t place_of(Address address) const { return (address - payload_) / field_size; }

  bool on_variable_layout(Address /*begin*/, Address /*end*/) override { return is_plain = false; }
  void on_leftovers(Address begin, Address end) override {
    end = std::min(end, end_);  // the size of a base counts its virtual bases, which may lie elsewhere
    for (Address field = begin; field < end && place_of(field) < detail::mask_length; field += field_size)
      listed |= std::uint64_t{1} << place_of(field);
  }

  Address payload_;
  Address end_;
};

}  // namespace

void learn_layout(const Object* object) {
  Type& type = object->type();
  if (type.layout_learned) return;
  if (type.traced_by_code && !type.has_elements) {
    LayoutStudy study(object);
    scan(object, object->header(), study);
    store_relaxed(type.info->listed_fields, study.listed);
    if (study.is_plain) {
      type.slot_mask = study.listed;
      __atomic_store_n(&type.traced_by_code, false, __ATOMIC_RELEASE);
    }
  }
  __atomic_store_n(&type.layout_learned, true, __ATOMIC_RELEASE);
}

}  // namespace tenure::internal
