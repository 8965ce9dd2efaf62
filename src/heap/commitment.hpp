// How much of the heap's reservation, and of the tables beside it, is memory rather than mere address space.
//
// Regions are taken lowest first, so in each it is a prefix. That keeps what `ulimit -d` counts, and what
// mlockall makes resident, in proportion to the heap's use rather than its maximum. A table may be used for
// any address below the regions' high water, and for no other.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>

#include "heap/address.hpp"
#include "os/reservation.hpp"

namespace tenure::internal {

// Callers serialise all changes.
class Commitment {
 public:
  // In a heap of more than twice this, as much is committed ahead of its use, for the Prefaulter.
  static constexpr std::size_t lead = 10 * mib;

  // Throws std::bad_alloc, as add_table does.
  explicit Commitment(os::Reservation& heap);

  [[nodiscard]] Span heap() const { return {heap_.address(), heap_.address() + heap_.size()}; }

  // Whether ordinary collections write all over a table, so that it is worth huge pages. Those are touched
  // ahead of their use, since the first touch of one can take longer than a whole pause.
  enum class Use : bool { sparse, dense };

  // Zeroed memory with an entry for every 2^shift bytes of the heap. It lasts as long as this object.
  const os::Reservation& add_table(std::size_t entry_size, unsigned shift, Use use = Use::sparse);

  // By one thread at a time, once all tables are added: touches this part of the heap, and of the dense
  // tables. It gives up if the heap has to grow, or has shrunk below that part.
  void populate(Span span) const;

  // Makes the heap's first `bytes` usable. False if the system refuses.
  [[nodiscard]] bool cover(std::size_t bytes);

  // The heap has no more use for what lies above its first `bytes`. The tables stay.
  void shrink_to(std::size_t bytes);

  [[nodiscard]] std::size_t bytes() const { return heap_.committed(); }

 private:
  struct Table {
    Table(std::size_t heap_bytes, std::size_t size_of_entry, unsigned granule_shift, Use how_used);
    [[nodiscard]] std::size_t size_for(std::size_t heap_bytes) const;
    [[nodiscard]] bool cover(std::size_t heap_bytes);

    std::size_t entry_size;
    unsigned shift;
    Use use;
    os::Reservation memory;
  };

  bool commit(std::size_t bytes);

  os::Reservation& heap_;
  std::deque<Table> tables_;

  // The kernel makes each step of growing wait for the page that is being touched. So the two take turns.
  mutable std::atomic<bool> is_populating_{false};
  std::atomic<std::size_t> touchable_bytes_{0};  // those committed, or none while the heap waits to grow
};

}  // namespace tenure::internal
