// The slow paths of a Root: those for one that is not near the top of its thread's stack.
#include <atomic>

#include <tenure/detail/barrier.hpp>
#include <tenure/detail/root_cell.hpp>
#include <tenure/threads.hpp>

#include "heap/space.hpp"
#include "os/report.hpp"
#include "roots/root_set.hpp"
#include "threads/mutator.hpp"
#include "threads/stack_cards.hpp"

namespace tenure::detail {
namespace {

using internal::RootSet;
using internal::RootTable;

// The write barrier of the table.
TENURE_INLINE void remember(std::intptr_t link, const void* object) {
  if (!tenure_is_news(internal::untagged(object))) return;
  const auto* const entry = reinterpret_cast<RootTable::Entry*>(link);
  RootTable::Chunk& chunk = RootTable::Chunk::of(entry);
  if ((load_relaxed(chunk.dirty) & chunk.group_of(entry)) == 0)
    __atomic_fetch_or(&chunk.dirty, chunk.group_of(entry), __ATOMIC_RELAXED);
}

// Returns the cell's link.
std::intptr_t add_entry(const internal::RuntimeCall& call, RootKind kind, RootCell* cell,
                        const void* object) {
  const auto link = static_cast<std::intptr_t>(address_of(RootSet::get().add_cell(call, kind, cell)));
  remember(link, object);
  return link;
}

// The write barrier of a cell that has a seal or an entry.
void note_store(const internal::RuntimeCall& call, const RootCell* cell, const void* object) {
  if (cell->link() > 0) return remember(cell->link(), object);
  internal::stack_cards.dirty(address_of(cell));
  call.mutator().seal_roots_on(*call.mutator().sealed_stack());  // it may have returned a long way
}

[[gnu::noinline]] void delist_slowly(RootTable::Entry* entry) {
  RootSet::get().remove_cell(internal::RuntimeCall(), entry);
}

// An object with a Root in it has a destructor, so it is anchored.
bool is_in_object_that_lists_roots(const RootCell* cell) {
  const internal::Space& space = *internal::Space::current();
  const bool is_large = space.regions.flags_at(address_of(cell)).has(internal::RegionFlags::run);
  return (is_large || space.anchors.has(address_of(cell) - header_size)) &&
         space.object_named_by(cell)->type().lists_roots;
}

}  // namespace

// A Cleaner has a destructor, so it is anchored.
RootCell::RootCell(Cleaner& cleaner) : object_(&cleaner) {
  const internal::RuntimeCall call;
  link_ = add_entry(call, RootKind::strong, this, object_);
  RootSet::set_purpose(call, this, internal::RootPurpose::cleaner);
}

void* RootCell::attach_and_load() const noexcept {
  attach_thread();
  return load_relaxed(object_);
}

void RootCell::enlist(RootKind kind, void* object) {
  const bool is_done = internal::try_quickly([&](const internal::Mutator& self) {
    if (!self.is_surely_no_local(this) || is_in_heap(this)) return false;
    const RootTable::Entry* const entry = RootSet::get().try_add_cell(kind, this);
    if (entry != nullptr) remember(link_ = static_cast<std::intptr_t>(address_of(entry)), object);
    return entry != nullptr;
  });
  if (!is_done) enlist_slowly(kind, object);
}

[[gnu::noinline]] void RootCell::enlist_slowly(RootKind kind, void* object) {
  const bool was_managed = is_in_heap(object);
  const internal::RuntimeCall call;
  if (was_managed && !is_in_heap(object)) object_ = nullptr;  // the heap ended while it waited
  if (internal::Stack& stack = call.mutator().current_stack(); stack.admit(this)) {
    // The thread may have met its door, gone deeper than before, or come to this fiber.
    call.mutator().seal_roots_on(stack);
    internal::stack_cards.dirty(address_of(this));
    link_ = seal_for(address_of(this), kind);
    return;
  }
  if (is_in_heap(this) && (kind != RootKind::strong || !is_in_object_that_lists_roots(this))) {
    os::fatal(
        "a Root, Pin or WeakRoot was created inside a managed object, where it would keep a cycle alive "
        "for ever. Write Field<T> or WeakField<T> and list it in TENURE_FIELDS. To give a Function an "
        "object, bind it with closure() rather than capture it.");
  }
  link_ = add_entry(call, kind, this, object);
}

// A collection knows that a constructor is running by a Root on the stack. But the compiler may build the
// result of make() straight in a global or in memory from `new`.
void RootCell::enlist_before_building(void* object) {
  enlist(RootKind::strong, object);
  if (link_ < 0 || !is_in_heap(object)) return;
  const internal::RuntimeCall call;
  internal::Object* const built = internal::Object::of_payload(object);
  if (!built->header().is_unfinished()) return;
  built->set_phase(internal::Phase::watched);
  call.mutator().current_stack().unfinished.push_back(object);
}

void RootCell::delist(std::intptr_t link) {
  auto* const entry = reinterpret_cast<RootTable::Entry*>(link);
  if (!internal::try_quickly([&](const internal::Mutator&) { return RootSet::get().try_remove_cell(entry); }))
    delist_slowly(entry);
}

void RootCell::store_elsewhere(RootKind kind, void* object) {
  const auto store_listed = [&](const internal::Mutator&) {
    barrier::store_root(object_, object);
    remember(link_, object);
    return true;
  };
  if (link_ <= 0 || !internal::try_quickly(store_listed)) store_slowly(kind, object);
}

[[gnu::noinline]] void RootCell::store_slowly(RootKind kind, void* object) {
  const bool was_managed = is_in_heap(object);
  const internal::RuntimeCall call;
  if (was_managed && !is_in_heap(object)) object = nullptr;
  barrier::store_root(object_, object);
  link_ != 0 ? note_store(call, this, object) : enlist(kind, object);
}

void RootCell::store_shared(const void* object, void (*write)(void* context), void* context) {
  const internal::RuntimeCall call;
  const std::atomic_ref link(link_);
  if (std::intptr_t none = 0; link.load(std::memory_order_acquire) == none) {
    RootTable::Entry* const entry = RootSet::get().add_cell(call, RootKind::strong, this);
    if (!link.compare_exchange_strong(none, static_cast<std::intptr_t>(address_of(entry))))
      RootSet::get().remove_cell(call, entry);
  }
  note_store(call, this, object);
  write(context);
}

}  // namespace tenure::detail
