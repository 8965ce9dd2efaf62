#include "heap/local_allocator.hpp"

#include <algorithm>
#include <utility>

namespace tenure::internal {
namespace {

// A busy thread claims more regions at a time, to take the lock less often.
constexpr std::size_t max_regions_per_claim = 8;

constexpr std::size_t cell_credit_step = 16 * kib;

std::size_t room_in(const SpaceUsage& generation) {
  return subtract_or_zero(generation.capacity, generation.used);
}

std::size_t aligned_size(const Request& request) {
  return align_up(request.size, request.header.type().info->alignment);
}

Object* initialize(Object* object, const Request& request) {
  if (object == nullptr) return nullptr;
  const Type& type = request.header.type();
  if (type.has_elements) object->length(type) = request.length;
  object->set_header(request.header);
  return object;
}

}  // namespace

Object* LocalAllocator::allocate_young(Spaces& spaces, const Request& request) {
  enter(spaces);
  const bool moves = request.header.type().movable && request.size <= max_moving_size;
  return initialize(moves ? bump(request.size) : allocate_fixed(request, spaces.usage.eden), request);
}

Object* LocalAllocator::allocate_old(Spaces& spaces, const Request& request) {
  enter(spaces);
  const Request promoted{request.header.promoted(), request.length, request.size};
  return initialize(allocate_fixed(promoted, spaces.usage.old), promoted);
}

void LocalAllocator::enter(Spaces& spaces) {
  if (spaces_ != &spaces) retire(Refund::no);  // a thread that its last heap gave up waiting for
  spaces_ = &spaces;
}

std::size_t LocalAllocator::fixed_footprint(const Request& request) {
  const std::size_t size = aligned_size(request);
  return size <= largest_cell ? cell_size(size_class_for(size)) : FixedSpace::run_footprint(size);
}

Object* LocalAllocator::bump(std::size_t size) {
  if (context_.top + size > buffer_end_ && !refill(size)) return nullptr;
  const Span object{context_.top, context_.top + size};
  store_relaxed(context_.top, object.end);
  if (spaces_->poison.enabled()) {
    spaces_->poison.lift(object);
    object.fill(0);
  }
  store_relaxed(context_.limit, buffer_end_);
  // While Fields are being audited, none may take the inline path that says nothing.
  context_.buffer_region = spaces_->audit.wants_notes() ? 0 : object.begin;
  return Object::at(object.begin);
}

bool LocalAllocator::refill(std::size_t size) {
  close_buffer();
  spaces_->moving.fill({context_.top, buffer_end_});
  store_relaxed(context_.top, buffer_end_);
  if (buffer_end_ == claim_end_ && !claim(size)) return false;

  // One region at a time, so that it is still in the cache when the objects are written.
  const Span buffer{context_.top, std::min(claim_end_, align_up(context_.top + 1, region_size))};
  if (!spaces_->poison.enabled()) buffer.fill(0);
  buffer_end_ = buffer.end;
  return true;
}

bool LocalAllocator::claim(std::size_t size) {
  const std::lock_guard lock(spaces_->mutex);
  SpaceUsage& eden = spaces_->usage.eden;
  const std::size_t room = align_down(room_in(eden), word_size);
  if (room < size) return false;

  // Claims shrink as Eden fills, so that little is left unused in other threads' hands at the end.
  const std::size_t fair_share = std::max<std::size_t>(1, room / region_size / 16);
  Span span = spaces_->moving.take_for_eden(size, std::min(regions_per_claim_, fair_share));
  if (span.empty()) return false;
  const bool is_whole_regions = span.size() >= region_size;
  if (is_whole_regions && !spaces_->regions.state(spaces_->regions.index_of(span.begin)).was_touched)
    spaces_->prefaulter.note_frontier(span.end);
  regions_per_claim_ = std::min(2 * regions_per_claim_, max_regions_per_claim);
  if (span.size() > room) {
    spaces_->moving.fill({span.begin + room, span.end});
    span.end = span.begin + room;
  }
  charge(eden, span.size());
  store_relaxed(context_.top, span.begin);
  buffer_end_ = span.begin;
  store_relaxed(claim_end_, span.end);
  stop_watching(span);
  return true;
}

void LocalAllocator::stop_watching(Span claimed) {
  if (claimed.begin == context_.unwatched_low + context_.unwatched_size) {
    claimed.begin = context_.unwatched_low;
  }
  context_.unwatched_low = claimed.begin;
  context_.unwatched_size = claimed.size();
}

Object* LocalAllocator::allocate_fixed(const Request& request, SpaceUsage& generation) {
  return aligned_size(request) <= largest_cell ? allocate_cell(request, generation)
                                               : allocate_run(request, generation);
}

Object* LocalAllocator::allocate_cell(const Request& request, SpaceUsage& generation) {
  const SizeClass size_class = size_class_for(aligned_size(request));
  const std::size_t size = cell_size(size_class);
  Object*& free_cells = free_cells_[static_cast<std::size_t>(size_class)];
  if (free_cells == nullptr) {
    const std::lock_guard lock(spaces_->mutex);
    free_cells = spaces_->fixed.take_free_cells(size_class);
    if (free_cells == nullptr) return nullptr;
  }

  if (&generation == &spaces_->usage.eden) {
    if (!spend_cell_credit(size)) return nullptr;
  } else if (const std::lock_guard lock(spaces_->mutex); !charge(generation, size)) {
    return nullptr;
  }

  Object* const cell = std::exchange(free_cells, FixedSpace::next_free_cell(free_cells));
  const Span payload{address_of(cell->payload()), cell->start() + request.size};
  spaces_->poison.lift(payload);
  payload.fill(0);
  return cell;
}

bool LocalAllocator::spend_cell_credit(std::size_t size) {
  if (cell_credit_ < size) {
    const std::lock_guard lock(spaces_->mutex);
    const std::size_t more = std::min(cell_credit_step, room_in(spaces_->usage.eden));
    if (cell_credit_ + more < size) return false;
    charge(spaces_->usage.eden, more);
    store_relaxed(cell_credit_, cell_credit_ + more);
  }
  store_relaxed(cell_credit_, cell_credit_ - size);
  return true;
}

Object* LocalAllocator::allocate_run(const Request& request, SpaceUsage& generation) {
  const std::size_t footprint = FixedSpace::run_footprint(request.size);
  Object* object = nullptr;
  {
    const std::lock_guard lock(spaces_->mutex);
    if (room_in(generation) < footprint) return nullptr;
    object = spaces_->fixed.take_run(request.size,
                                     request.header.is_old() ? RegionKind::run : RegionKind::young_run);
    if (object == nullptr) return nullptr;
    charge(generation, footprint);
    // The child of a fork may find the run before it is zeroed.
    initialize(object, {request.header.with_phase(Phase::inert), request.length, request.size});
  }
  spaces_->fixed.zero_run(object, request.size);
  return object;
}

bool LocalAllocator::charge(SpaceUsage& generation, std::size_t bytes) {
  if (room_in(generation) < bytes) return false;
  generation.used += bytes;
  spaces_->allocated_bytes += bytes;
  return true;
}

void LocalAllocator::retire(Refund refund) {
  if (spaces_ == nullptr) return;
  const std::lock_guard lock(spaces_->mutex);
  spaces_->allocated_bytes -= unused_bytes();
  if (refund == Refund::yes) spaces_->usage.eden.used -= unused_bytes();
  for (Address begin = context_.top; begin < claim_end_;) {
    const Address end = std::min(claim_end_, align_up(begin + 1, region_size));
    spaces_->moving.fill({std::exchange(begin, end), end});
  }

  close_buffer();
  store_relaxed(context_.top, 0);
  context_.buffer_region = 0;
  watch_all_stores();
  spaces_ = nullptr;
  buffer_end_ = claim_end_ = cell_credit_ = 0;
  regions_per_claim_ = 1;
  free_cells_.fill(nullptr);
}

}  // namespace tenure::internal
