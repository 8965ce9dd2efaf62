#include "heap/first_instance.hpp"

#include <optional>

#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

class MaskBuilder final : public Tracer {
 public:
  explicit MaskBuilder(const Object* object) : payload_(address_of(object->payload())) {}

  [[nodiscard]] std::optional<std::uint64_t> mask() const {
    return fits_ ? std::optional(mask_) : std::nullopt;
  }

  void visit(Slot slot) override {
    const std::size_t index = (slot.address() - payload_) / field_size;
    fits_ = fits_ && slot.size() == field_size && index < Type::mask_length;
    if (fits_) mask_ |= std::uint64_t{1} << index;
  }
  void visit_weak(Slot /*slot*/) override { fits_ = false; }
  void visit_reference(Reference& /*reference*/, Slot /*referent*/) override { fits_ = false; }
  void visit_ephemeron(Slot /*key*/, Slot /*value*/, std::size_t* /*cleared*/) override { fits_ = false; }
  void note_variable_layout(const void* /*begin*/, std::size_t /*size*/) override { fits_ = false; }

 private:
  Address payload_;
  std::uint64_t mask_ = 0;
  bool fits_ = true;
};

}  // namespace

void learn_layout(const Object* object) {
  Type& type = object->type();
  if (type.layout_learned) return;
  if (type.traced_by_code && !type.has_elements) {
    MaskBuilder builder(object);
    scan(object, object->header(), builder);
    if (const std::optional<std::uint64_t> mask = builder.mask()) {
      type.slot_mask = *mask;
      __atomic_store_n(&type.traced_by_code, false, __ATOMIC_RELEASE);
    }
  }
  __atomic_store_n(&type.layout_learned, true, __ATOMIC_RELEASE);
}

}  // namespace tenure::internal
