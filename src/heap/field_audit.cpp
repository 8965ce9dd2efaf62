#include "heap/field_audit.hpp"

#include <algorithm>
#include <utility>

#include "heap/scan.hpp"
#include "os/mapped_vector.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

// Reports the memory that tracing accounts for. The bytes of a variant or of a class with a hook may be
// left over from another alternative, so unless the object is new they are accounted for as a whole.
template <class Account>
class Coverage final : public Tracer {
 public:
  Coverage(bool trusts_variable_layouts, Account account)
      : trusts_(trusts_variable_layouts), account_(account) {}

  void visit(Slot slot) override { account_(Span{slot.address(), slot.address() + slot.size()}); }
  void note_variable_layout(const void* begin, std::size_t size) override {
    if (trusts_) account_(Span{address_of(begin), address_of(begin) + size});
  }

 private:
  bool trusts_;
  Account account_;
};

Span payload_of(const Object* object, const Type& type) {
  return {address_of(object->payload()), object->start() + object->size(type)};
}

bool is_accounted_for(const Object* object, Header header, Address word, bool is_new) {
  bool found = false;
  Coverage coverage(!is_new, [&](Span covered) { found |= covered.contains(word); });
  scan_range(object, header, whole_object, coverage);
  return found;
}

void check_self_pointers(const Object* object, Header header, bool is_new) {
  const Type& type = header.type();
  // The elements of an array are left alone: bytes and numbers may hold anything.
  if (!type.movable || type.has_elements) return;
  const Span payload = payload_of(object, type);
  for (Address word = payload.begin; word < payload.end; word += word_size) {
    const Address value = *reinterpret_cast<const Address*>(word);
    if (value < payload.begin || value > payload.end || is_accounted_for(object, header, word, is_new))
      continue;
    os::fatal(
        "%.*s points into itself at offset %zu, and that pointer would dangle when the object moves. Keep an "
        "index instead, or declare `static constexpr bool tenure_immovable = true;` in the class.",
        TENURE_TEXT(type.name()), word - payload.begin);
  }
}

}  // namespace

constinit std::atomic<bool> FieldAudit::requested{false};

void FieldAudit::check_new(const Object* object) const {
  check_fields(object, object->header(), whole_object);
  // Uninitialised bytes can look like a pointer, so a release build does not stop for this.
  if (checks_everything()) check_self_pointers(object, object->header(), true);
}

void FieldAudit::check(const Object* object, Header header, Span range) const {
  if (header.phase() != Phase::whole) return;
  check_fields(object, header, range);
  check_self_pointers(object, header, false);
}

void FieldAudit::check_fields(const Object* object, Header header, Span range) const {
  const Type& type = header.type();
  const Span payload = payload_of(object, type);
  range = {std::max(range.begin, payload.begin), std::min(range.end, payload.end)};
  const auto first_note = [&] {
    Address word = range.begin;
    while (word < range.end && !notes_.has(word)) word += field_size;
    return word;
  };
  if (type.info->elements_are_slots || first_note() >= range.end) return;

  Span traced{range.end, range.begin};
  Coverage coverage(true, [&](Span covered) {
    for (Address word = covered.begin; word < covered.end; word += field_size) notes_.remove(word);
    traced = {std::min(traced.begin, covered.begin), std::max(traced.end, covered.end)};
  });
  scan_range(object, header, range, coverage);
  if (type.info->trace_elements != nullptr) {
    // Only the elements that exist count: a container may have dropped some whose Fields left notes.
    if (traced.begin >= traced.end) return;
    const Address elements = object->start() + type.fixed_size;
    const std::size_t step = type.info->element_size;
    const auto start_of_element = [&](Address inside) {
      return inside - subtract_or_zero(inside, elements) % step;
    };
    range = {std::max(range.begin, start_of_element(traced.begin)),
             std::min(range.end, start_of_element(traced.end - 1) + step)};
  }
  if (const Address word = first_note(); word < range.end) {
    os::fatal(
        "%.*s has a Field at offset %zu that the collector cannot see. Add the member that holds it to "
        "TENURE_FIELDS; name a base class there as tenure::base<Base>(this).",
        TENURE_TEXT(type.name()), word - payload.begin);
  }
}

void FieldAudit::expire_notes(std::span<Object* const> unfinished) {
  os::MappedVector<Address> kept;
  if (wants_notes()) {
    for (const Object* object : unfinished) {
      const Span payload = payload_of(object, object->type());
      for (Address word = payload.begin; word < payload.end; word += field_size) {
        if (notes_.has(word)) kept.push_back(word);
      }
    }
  }
  std::exchange(wants_discard_, false) ? notes_.discard() : notes_.clear();
  for (const Address field : kept) notes_.add(field);
}

}  // namespace tenure::internal
