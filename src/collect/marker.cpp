#include "collect/marker.hpp"

#include <utility>

#include "collect/prefetch.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {

void Marker::begin_collection() {
  needs_care_ = spaces_.audit.checks_everything() || TypeTable::has_released();
}

std::size_t Marker::finish() {
  reached_bytes = 0;
  stack.reset();
  return std::exchange(young_bytes_, 0);
}

// For an object that this worker has just marked.
TENURE_INLINE void Marker::keep(Object* object, Header header, std::size_t size) {
  reached_bytes += size;
  if (!header.is_old()) young_bytes_ += size;
  if (needs_care_ || header.is_awaited()) [[unlikely]] {
    keep_with_care(object, header);
  } else if (!header.is_old()) {
    object->set_header(header.promoted());
  }
}

void Marker::keep_with_care(Object* object, Header header) {
  header.type().note_instance();
  object->set_header((header.is_awaited() ? release_ephemerons(header) : header).promoted());
  if (spaces_.audit.checks_everything()) spaces_.audit.check(object, header, whole_object);
}

TENURE_INLINE void Marker::process(Address entry) {
  if ((entry & tag_mask) == movable_object) [[likely]] {
    Object* const object = Object::at(entry);
    const Header header = object->header();
    const std::size_t size = object->size(header.type());
    if (!spaces_.marks.try_mark(entry, size, shared)) return;
    keep(object, header, size);
    scan(object, header, *this);
  } else if ((entry & tag_mask) == fixed_object) {
    mark_fixed(Object::at(entry - fixed_object));
  } else {
    const Span region{entry - slice, entry - slice + region_size};
    const Object* const array = spaces_.fixed.place_at(region.begin);
    scan_range(array, array->header(), region, *this);
  }
}

void Marker::mark_fixed(Object* object) {
  const Header header = object->header();
  if (!spaces_.marks.try_mark(object->start(), MarkBitmap::smallest_object, shared)) return;
  keep(object, header, spaces_.fixed.footprint(object));
  const Type& type = header.type();
  const Span extent = object->extent();
  if (extent.size() <= region_size || !type.traces_in_slices()) return scan(object, header, *this);
  for (Address region = align_down(extent.begin, region_size); region < extent.end; region += region_size) {
    stack.push_back(region | slice);
  }
}

std::size_t Marker::trace_batch() {
  PrefetchQueue<Address> queue;
  std::size_t done = 0;
  for (;; ++done) {
    while (!queue.full() && done < batch_size && !stack.empty()) {
      const Address entry = stack.pop_back();
      prefetch_object(entry);
      spaces_.marks.prefetch(entry);
      queue.push(entry);
    }
    if (queue.empty()) break;
    process(queue.pop());
  }
  return done;
}

}  // namespace tenure::internal
