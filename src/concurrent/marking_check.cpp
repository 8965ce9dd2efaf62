#include "concurrent/marking_check.hpp"

#include "heap/scan.hpp"
#include "os/report.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

// Borrows `marks`. It leaves out what a running thread may be changing.
class SecondMarking final : public Tracer {
 public:
  explicit SecondMarking(Space& space) : Tracer(true), space_(space) {}

  void run(const Pins& pins) {
    const RootSet& roots = RootSet::get();
    space_.marks.table.clear(space_.regions.used_span());
    for (const Object* object : pins.owned()) reach(object);
    for (const RootKind kind : {RootKind::strong, RootKind::pinning})
      roots.for_each_cell(kind, CollectionKind::full, [&](Slot slot) { visit(slot); });
    roots.trace_sources_and_pending(*this);

    while (!stack_.empty()) {
      scanned_ = stack_.pop_back();
      if (World::get().all_are_parked() || !scanned_->type().info->is_described)
        scan(scanned_, scanned_->header(), *this);
    }
    space_.marks.table.copy_from(space_.old.table, space_.regions.used_span());
  }

  void visit(Slot slot) override {
    if (const Object* const object = space_.object_named_by(slot.load())) reach(object);
  }
  void visit_weak(Slot /*slot*/) override {}
  void visit_reference(Reference& /*reference*/, Slot /*referent*/) override {}
  // The marking's own verdict on the key will do, since that is checked too.
  void visit_ephemeron(Slot key, Slot value, std::size_t* /*cleared*/) override {
    if (!space_.is_unreached(untagged(key.load()))) visit(value);
  }

 private:
  bool on_variable_layout(Address /*begin*/, Address /*end*/) override {
    return World::get().all_are_parked();
  }

  void reach(const Object* object) {
    if (space_.marks.has(object->start())) return;
    if (space_.is_unreached(address_of(object->payload()))) {
      os::fatal("heap verification failed after a concurrent marking: it missed %.*s at %p, which %.*s holds",
                TENURE_TEXT(object->type().name()), object->payload(),
                TENURE_TEXT(scanned_ != nullptr ? scanned_->type().name() : std::string_view("a root")));
    }
    space_.marks.add(object->start(), smallest_object);
    stack_.push_back(object);
  }

  Space& space_;
  os::MappedVector<const Object*> stack_;
  const Object* scanned_ = nullptr;
};

}  // namespace

void verify_marking(Space& space, const Pins& pins) { SecondMarking(space).run(pins); }

}  // namespace tenure::internal
