#include "heap/local_allocator.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "os/processor.hpp"

namespace tenure::internal {
namespace {

std::size_t room_in(const SpaceUsage& generation) {
  return subtract_or_zero(generation.capacity, generation.used);
}

// Claims shrink as Eden fills, so that little is left unused in other threads' hands at the end.
std::size_t fair_share_of_regions(const SpaceUsage& eden) {
  return std::max<std::size_t>(1, room_in(eden) / region_size / 16);
}

void initialize(const Space& space, Object* object, const Request& request) {
  request.initialize(space, object, *request.header.type().info);
}

// Its thread may store in it without dirtying a card, as in any new object.
void pretenure(const Space& space, const Object* object, std::size_t size) {
  space.old.add(object->start(), mapped_size_of(size));
  space.marks.add(object->start(), mapped_size_of(size));
  if (space.marking() == OldMarking::complete) space.reached.add(object->start(), mapped_size_of(size));
  space.cards.dirty({object->start(), object->start() + std::min(size, max_shared_size)});
}

}  // namespace

Object* LocalAllocator::allocate_young(Space& space, const Request& request) {
  enter(space);
  if (request.size > max_shared_size) return allocate_run(request, false);
  take_back_buffer();
  Object* const object =
      credit_ >= request.size || draw_credit(request.size) ? allocate_shared(request) : nullptr;
  if (object != nullptr) store_relaxed(credit_, credit_ - request.size);
  open_buffer(credit_);
  return object;
}

Object* LocalAllocator::allocate_old(Space& space, const Request& request) {
  enter(space);
  if (request.size > max_shared_size) return allocate_run(request, true);
  if (const std::lock_guard lock(space.mutex); !charge(space.usage.old, request.size)) return nullptr;
  take_back_buffer();
  Object* const object = allocate_shared(request);
  open_buffer(credit_);
  if (object != nullptr) {
    pretenure(space, object, request.size);
  } else {
    const std::lock_guard lock(space.mutex);
    space.usage.old.used -= request.size;
    space.allocated_bytes -= request.size;
  }
  return object;
}

void LocalAllocator::enter(Space& space) {
  if (space_ != &space) retire(Refund::no);  // a thread that its last heap gave up waiting for
  space_ = &space;
  store_relaxed(is_in_use_, true);
}

bool LocalAllocator::step_to_lasting_hole(std::size_t size, std::size_t alignment) {
  const std::size_t unused = unused_bytes();
  const std::size_t half = align_down(unused / 2, word_size);
  if (load_relaxed(context_.limit) == 0 || unused < size || !lasting_.find_room(*space_, size, alignment))
    return false;
  const std::size_t share = std::min(std::max(half, size), lasting_.room().size());
  store_relaxed(lasting_end_, lasting_top_ + share);
  open_buffer(unused - share);
  return true;
}

Object* LocalAllocator::allocate_shared(const Request& request) {
  const std::size_t alignment = request.header.type().info->alignment;
  HoleFiller* const filler = find_room(request, alignment);
  if (filler == nullptr) return nullptr;
  Object* const object = filler->bump(*space_, request.size, alignment);
  initialize(*space_, object, request);
  return object;
}

HoleFiller* LocalAllocator::find_room(const Request& request, std::size_t alignment) {
  const std::size_t size = request.size;
  if (request.is_lasting && advance(lasting_, Space::Purpose::lasting_objects, size, alignment))
    return &lasting_;
  if (main_.fits(size, alignment)) return &main_;
  const bool would_skip_holes = size > largest_small_object && !main_.is_at_last_hole();
  if (would_skip_holes && advance(overflow_, Space::Purpose::new_objects, size, alignment)) return &overflow_;
  if (advance_main(size, alignment)) return &main_;
  return overflow_.find_room(*space_, size, alignment) ? &overflow_ : nullptr;
}

bool LocalAllocator::advance_main(std::size_t size, std::size_t alignment) {
  while (!main_.find_room(*space_, size, alignment)) {
    const Address from = next_region(size + alignment - word_size);
    if (from == 0) return false;
    main_.enter(*space_, from);
  }
  unwatch_hole();
  return true;
}

bool LocalAllocator::advance(HoleFiller& filler, Space::Purpose purpose, std::size_t size,
                             std::size_t alignment) {
  while (!filler.find_room(*space_, size, alignment)) {
    const std::lock_guard lock(space_->mutex);
    const Address from = space_->claim(size + alignment - word_size, purpose);
    if (from == 0) return false;
    filler.enter(*space_, from);
  }
  return true;
}

// Zero if the space has none.
Address LocalAllocator::next_region(std::size_t size) {
  if (next_claimed_ == claimed_count_) {
    const std::lock_guard lock(space_->mutex);
    const std::size_t wanted = std::min({std::max<std::size_t>(2 * claimed_count_, 1), max_regions_per_claim,
                                         fair_share_of_regions(space_->usage.eden)});
    for (next_claimed_ = claimed_count_ = 0; claimed_count_ < wanted; ++claimed_count_) {
      claimed_[claimed_count_] = space_->claim(size, Space::Purpose::new_objects);
      if (claimed_[claimed_count_] == 0) break;
    }
  }
  return next_claimed_ < claimed_count_ ? claimed_[next_claimed_++] : 0;
}

bool LocalAllocator::draw_credit(std::size_t size) {
  const std::lock_guard lock(space_->mutex);
  SpaceUsage& eden = space_->usage.eden;
  const std::size_t regions = std::clamp<std::size_t>(claimed_count_, 1, fair_share_of_regions(eden));
  const std::size_t more = std::min(regions * region_size, align_down(room_in(eden), word_size));
  if (credit_ + more < size) return false;
  charge(eden, more);
  drawn_ += more;
  store_relaxed(credit_, credit_ + more);
  return true;
}

bool LocalAllocator::passes_milestone() {
  const std::size_t used = drawn_ - unused_bytes();
  if (used < milestone_) return false;
  milestone_ = used + region_size - largest_small_object;
  return true;
}

void LocalAllocator::take_back_buffer() {
  const std::size_t unused = unused_bytes();
  close_buffer();
  store_relaxed(buffer_end_, 0);
  store_relaxed(lasting_end_, 0);
  store_relaxed(credit_, unused);
}

Object* LocalAllocator::allocate_run(const Request& request, bool is_old) {
  SpaceUsage& generation = is_old ? space_->usage.old : space_->usage.eden;
  Object* object = nullptr;
  {
    const std::lock_guard lock(space_->mutex);
    if (room_in(generation) < request.size) return nullptr;
    object = space_->take_run(request.size, is_old);
    if (object == nullptr) return nullptr;
    charge(generation, request.size);
    if (!load_relaxed(request.header.type().traced_by_code)) {
      space_->regions.state_at(object->start()).is_opaque = true;
      space_->opaque_bytes += request.size;
    }
    // The child of a fork may find the run before it is zeroed.
    initialize(*space_, object, {request.header.with_phase(Phase::inert), request.length, request.size});
    if (is_old) pretenure(*space_, object, request.size);
  }
  if (request.size >= large_object_size) return object;
  space_->zero_run({address_of(object->payload()), object->start() + request.size});
  initialize(*space_, object, request);
  os::fence();  // a concurrent marking may read it as soon as the program has stored a pointer to it
  return object;
}

bool LocalAllocator::charge(SpaceUsage& generation, std::size_t bytes) {
  TENURE_ASSERT(space_->mutex.is_held_here());
  if (room_in(generation) < bytes) return false;
  generation.used += bytes;
  space_->allocated_bytes += bytes;
  return true;
}

void LocalAllocator::retire(Refund refund) {
  drop_other_claims(refund);
  if (space_ == nullptr) return;
  const std::lock_guard lock(space_->mutex);
  space_->note_unused(context_.top);
  main_.leave(*space_);
  space_ = nullptr;
}

void LocalAllocator::retire_all_but_hole() {
  drop_other_claims(Refund::yes);
  if (space_ != nullptr) main_.keep_region(*space_);
}

void LocalAllocator::drop_other_claims(Refund refund) {
  store_relaxed(is_in_use_, false);
  store_relaxed(context_.expected_fields, 0);
  store_relaxed(context_.unwatched_size, 0);
  if (space_ == nullptr) return;
  const std::lock_guard lock(space_->mutex);
  take_back_buffer();
  space_->allocated_bytes -= credit_;
  drawn_ -= credit_;
  if (refund == Refund::yes) space_->usage.eden.used -= credit_;
  store_relaxed(credit_, 0);
  overflow_.leave(*space_);
  lasting_.leave(*space_);
  next_claimed_ = claimed_count_ = 0;
}

}  // namespace tenure::internal
