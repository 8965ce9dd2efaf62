#pragma once

#include <algorithm>
#include <array>

#include <tenure/detail/thread_context.hpp>

#include "heap/hole_filler.hpp"
#include "heap/object.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

struct Request {
  // The header comes after the length, since a walk may meet the object at any step.
  TENURE_INLINE void initialize(const Space& space, Object* object, const detail::TypeInfo& info) const {
    if (info.element_size != 0 && !header.has_length()) *object->length_word(info) = length;
    object->set_header(header.has_length() ? header.with_upper_half(static_cast<std::uint32_t>(length))
                                           : header);
    if (header.is_anchored()) space.anchor(object->start(), mapped_size_of(size));
  }

  Header header;
  std::size_t length;  // of the elements, if the type has any
  std::size_t size;    // with the header
  bool is_lasting = false;
};

// Zeroing an object of this size or more would hold up a pause. It comes inert, and the caller does that.
inline constexpr std::size_t large_object_size = 1 * mib;

// The part of Eden that one thread has claimed: some regions, and a *credit* of bytes from Eden's budget. The
// *buffer* that inline code fills is as much of the current hole as the credit covers.
//
// Its thread uses it while running; anyone may retire it while that thread is stopped.
class LocalAllocator {
 public:
  explicit LocalAllocator(tenure_thread_context& context) : context_(context) {}
  LocalAllocator(const LocalAllocator&) = delete;
  LocalAllocator& operator=(const LocalAllocator&) = delete;
  ~LocalAllocator() = default;

  // Zeroed, with header and length in place. Null if the generation or the space has no room.
  Object* allocate_young(Space& space, const Request& request);
  Object* allocate_old(Space& space, const Request& request);

  // These three take no lock, and give nothing if there is more to do than they can.

  // Moves the buffer to a later hole of its region, where the object fits, and returns its top.
  TENURE_INLINE Address step_to_hole(std::size_t size) {
    if (load_relaxed(context_.limit) == 0 || size > credit_) return 0;
    const std::size_t unused = credit_ + (buffer_end_ - context_.top);
    // A larger object may give up a little, which keeps it beside those that are made with it. With more, the
    // small ones between would each spoil a hole of its size.
    const std::size_t most_skipped = size <= largest_small_object ? region_size : largest_small_object;
    if (!main_.find_room(*space_, size, word_size, most_skipped)) return 0;
    unwatch_hole();
    return open_buffer(unused);
  }

  // The same for the buffer that lasting sites have to themselves.
  bool step_to_lasting_hole(std::size_t size, std::size_t alignment);

  // Allocates in that buffer.
  TENURE_INLINE Object* try_lasting(const Request& request, const detail::TypeInfo& info) {
    const Address start = tenure_aligned_start(lasting_top_, info.alignment);
    if (start + request.size > lasting_end_ || load_relaxed(context_.limit) == 0) return nullptr;
    store_relaxed(lasting_top_, start + request.size);
    request.initialize(*space_, Object::at(start), info);
    return Object::at(start);
  }

  // Makes the next inline allocation take the slow path, which reopens the buffer. Any thread may call it.
  void close_buffer() { store_relaxed(context_.limit, 0); }

  // The same for the next store to a Field.
  void watch_all_stores() {
    store_relaxed(context_.unwatched_size, 0);
    store_relaxed(context_.known_heap_size, 0);
  }

  // The places in which a constructor may still put Fields without the barrier, whatever retire() says.
  [[nodiscard]] Span expected_fields() const {
    return {context_.building, context_.building + detail::mask_length * field_size};
  }

  // True once for about each region's worth of small objects, however many holes that takes.
  bool passes_milestone();

  // Whether its thread has allocated since the last collection.
  [[nodiscard]] bool is_in_use() const { return load_relaxed(is_in_use_); }

  // Charged to Eden but not yet allocated. Any thread may call it.
  [[nodiscard]] std::size_t unused_bytes() const {
    return subtract_or_zero(load_relaxed(buffer_end_), load_relaxed(context_.top)) +
           subtract_or_zero(load_relaxed(lasting_end_), load_relaxed(lasting_top_)) + load_relaxed(credit_);
  }

  // Leaves the heap walkable and drops all claims. Before a collection the unused bytes are refunded; at
  // thread exit they stay charged, since nobody else can use its regions until then.
  enum class Refund : bool { no, yes };
  void retire(Refund refund);

  // Before a collection, for a thread that may be in the middle of an inline allocation.
  void retire_all_but_hole();

 private:
  // A larger object does not make the thread skip all the holes that are too small for it.
  static constexpr std::size_t largest_small_object = 256;

  // A busy thread claims more at a time, to take the lock less often.
  static constexpr std::size_t max_regions_per_claim = 8;

  void enter(Space& space);
  Object* allocate_shared(const Request& request);
  Object* allocate_run(const Request& request, bool is_old);
  HoleFiller* find_room(const Request& request, std::size_t alignment);
  bool advance_main(std::size_t size, std::size_t alignment);
  bool advance(HoleFiller& filler, Space::Purpose purpose, std::size_t size, std::size_t alignment);
  Address next_region(std::size_t size);
  bool draw_credit(std::size_t size);
  bool charge(SpaceUsage& generation, std::size_t bytes);
  void take_back_buffer();
  void drop_other_claims(Refund refund);

  // Holes that touch are one stretch of new objects.
  TENURE_INLINE void unwatch_hole() {
    const Span span = space_->keeps_cards ? main_.room() : space_->regions.reservation();
    if (span.begin != context_.unwatched_low + context_.unwatched_size) context_.unwatched_low = span.begin;
    context_.unwatched_size = span.end - context_.unwatched_low;
  }

  TENURE_INLINE Address open_buffer(std::size_t credit) {
    const Span room = main_.room();
    const std::size_t size = std::min(credit, room.size());
    store_relaxed(credit_, credit - size);
    store_relaxed(buffer_end_, room.begin + size);
    store_relaxed(context_.limit, room.begin + size);
    return room.begin;
  }

  tenure_thread_context& context_;
  Space* space_ = nullptr;  // null while nothing is claimed

  HoleFiller main_{context_.top, Space::Purpose::new_objects};
  Address buffer_end_ = 0;
  std::size_t credit_ = 0;  // apart from the buffers

  // For a medium object that misses the current hole, so that the small holes after it are not given up.
  Address overflow_top_ = 0;
  HoleFiller overflow_{overflow_top_, Space::Purpose::new_objects};

  Address lasting_top_ = 0;
  Address lasting_end_ = 0;
  HoleFiller lasting_{lasting_top_, Space::Purpose::lasting_objects};

  std::array<Address, max_regions_per_claim> claimed_{};
  std::size_t next_claimed_ = 0;
  std::size_t claimed_count_ = 0;
  bool is_in_use_ = false;
  std::size_t drawn_ = 0;  // all the credit that it has used or still has
  std::size_t milestone_ = 0;
};

}  // namespace tenure::internal
