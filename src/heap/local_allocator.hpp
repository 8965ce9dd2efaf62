#pragma once

#include <array>

#include <tenure/detail/thread_context.hpp>

#include "heap/object.hpp"
#include "heap/size_classes.hpp"
#include "heap/spaces.hpp"

namespace tenure::internal {

struct Request {
  Header header;
  std::size_t length;  // of the elements, if the type has any
  std::size_t size;    // with the header
};

// The part of Eden that one thread has claimed: a buffer for movable objects, and free cells.
// Its thread uses it while running; anyone may retire it while that thread is stopped.
class LocalAllocator {
 public:
  explicit LocalAllocator(tenure_thread_context& context) : context_(context) {}

  // Zeroed, with header and length in place. Null if the generation has no room.
  Object* allocate_young(Spaces& spaces, const Request& request);
  Object* allocate_old(Spaces& spaces, const Request& request);

  // The bytes that allocate_old would charge.
  static std::size_t fixed_footprint(const Request& request);

  // Makes the next inline allocation take the slow path, which reopens the buffer. Any thread may call it.
  void close_buffer() { store_relaxed(context_.limit, 0); }

  // Until the next claim. Any thread may call it.
  void watch_all_stores() { store_relaxed(context_.unwatched_size, 0); }

  // Charged to Eden but not yet allocated. Any thread may call it.
  [[nodiscard]] std::size_t unused_bytes() const {
    return subtract_or_zero(load_relaxed(claim_end_), load_relaxed(context_.top)) +
           load_relaxed(cell_credit_);
  }

  // Leaves the heap walkable and drops all claims. Before a collection the unused bytes are refunded; at
  // thread exit they stay charged, since nobody else can use them until then.
  enum class Refund : bool { no, yes };
  void retire(Refund refund);

 private:
  void enter(Spaces& spaces);
  Object* bump(std::size_t size);
  bool refill(std::size_t size);
  bool claim(std::size_t size);
  void stop_watching(Span claimed);
  bool spend_cell_credit(std::size_t size);
  Object* allocate_fixed(const Request& request, SpaceUsage& generation);
  Object* allocate_cell(const Request& request, SpaceUsage& generation);
  Object* allocate_run(const Request& request, SpaceUsage& generation);
  bool charge(SpaceUsage& generation, std::size_t bytes);

  tenure_thread_context& context_;
  Spaces* spaces_ = nullptr;  // null while nothing is claimed

  // [top, buffer_end_) is zeroed and lies in one region; [buffer_end_, claim_end_) is the regions to follow.
  Address buffer_end_ = 0;
  Address claim_end_ = 0;
  std::size_t regions_per_claim_ = 1;

  std::array<Object*, cell_sizes.size()> free_cells_{};
  std::size_t cell_credit_ = 0;  // bytes of Eden's budget set aside for cells
};

}  // namespace tenure::internal
