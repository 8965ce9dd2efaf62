#include "heap/field_audit.hpp"

#include <algorithm>

#include "heap/scan.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

// Calls account(span, is_traced) for the memory that tracing accounts for.
template <class Account>
class Coverage final : public Tracer {
 public:
  Coverage(bool trusts_variable_layouts, Account account)
      : Tracer(true), trusts_(trusts_variable_layouts), account_(account) {}

  void visit(Slot slot) override { account_(Span{slot.address(), slot.address() + slot.size()}, true); }

 private:
  void on_leftovers(Address begin, Address end) override { account_(Span{begin, end}, false); }
  bool on_variable_layout(Address begin, Address end) override {
    if (trusts_) account_(Span{begin, end}, false);
    return !trusts_;
  }

  bool trusts_;
  Account account_;
};

Span payload_of(const Object* object) { return {address_of(object->payload()), object->extent().end}; }

}  // namespace

Address FieldAudit::first_note_in(Span span) const {
  for (Address begin = span.begin; begin < span.end;) {
    const Address end = std::min(span.end, align_up(begin + 1, region_size));
    if (regions_.flags_at(begin).has(RegionFlags::notes)) {
      if (const Address note = notes_.first_in({begin, end}); note != end) return note;
    }
    begin = end;
  }
  return span.end;
}

void FieldAudit::find_hidden(const Object* holder, Span untraced) {
  for (; (untraced.begin = first_note_in(untraced)) < untraced.end; untraced.begin += field_size) {
    for_each_place({untraced.begin, untraced.begin + field_size}, [&](Slot slot) {
      if (!regions_.flags_at(untagged(slot.load())).has(RegionFlags::in_use)) return;
      const std::lock_guard lock(hidden_mutex_);
      hidden_.push_back({holder, slot});
    });
  }
}

void FieldAudit::check(const Object* object, Span range) {
  const Header header = object->header();
  if (header.phase() != Phase::whole || header.type().info->elements_are_slots) return;
  const Span payload = payload_of(object);
  range.end = std::min(range.end, payload.end);
  range.begin = first_note_in({std::max(range.begin, payload.begin), range.end});
  if (range.begin >= range.end) return;

  Coverage coverage(false, [&](Span covered, bool is_traced) {
    if (!is_traced) find_hidden(object, covered);
    notes_.remove(covered);
  });
  scan_range(object, header, range, coverage);
  if (const Address note = first_note_in(range); note != range.end) {
    os::fatal(
        "%.*s has a Field at offset %zu that the collector cannot see. Add the member that holds it to "
        "TENURE_FIELDS; name a base class there as tenure::base<Base>(this).",
        TENURE_TEXT(header.type().name()), note - payload.begin);
  }
}

void FieldAudit::expire_notes(std::span<Object* const> unfinished) {
  if (!has_notes_.exchange(false, std::memory_order_relaxed)) return;
  os::MappedVector<Address> kept;
  for (const Object* object : unfinished) {
    for (Span rest = payload_of(object); (rest.begin = first_note_in(rest)) != rest.end;
         rest.begin += field_size)
      kept.push_back(rest.begin);
  }
  regions_.for_each_with(RegionFlags::notes, [&](RegionIndex region) {
    notes_.table.clear(regions_.span_of(region));
    regions_.flag_map().remove(regions_.span_of(region).begin, RegionFlags::notes);
  });
  for (const Address field : kept) note(field);
}

// The elements of an array are left alone, since bytes and numbers may hold anything. So are a variant and a
// class with a hook, whose bytes may be left over from another alternative.
void check_for_pointers_into_itself(const Object* object) {
  const Header header = object->header();
  if (header.phase() != Phase::whole || header.is_anchored() || header.type().has_elements) return;
  const Span payload = payload_of(object);
  for (Address word = payload.begin; word < payload.end; word += word_size) {
    const Address value = *reinterpret_cast<const Address*>(word);
    if (value < payload.begin || value > payload.end) continue;
    bool is_traced = false;
    Coverage coverage(true, [&](Span covered, bool /*is_slot*/) { is_traced |= covered.contains(word); });
    scan(object, header, coverage);
    if (is_traced) continue;
    os::fatal(
        "%.*s points into itself at offset %zu, and that pointer would dangle when the object moves. Keep an "
        "index instead, or declare `static constexpr bool tenure_immovable = true;` in the class.",
        TENURE_TEXT(header.type().name()), word - payload.begin);
  }
}

}  // namespace tenure::internal
