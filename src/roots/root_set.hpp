// Every pointer into the heap from outside it:
//
//   cells    Roots, Pins and WeakRoots that are not on a stack
//   stacks   sealed Roots, and the words that only borrow
//   sources  the program's root callbacks
//   pending  objects whose finalizers, actions or enqueueing are due
//
// It outlives every heap, as Roots may. Threads add to it only behind their doors, so during a pause a Root
// can at most become null.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <string>

#include <tenure/root_source.hpp>
#include <tenure/stats.hpp>

#include "os/immortal.hpp"
#include "os/mapped_vector.hpp"
#include "roots/root_table.hpp"
#include "threads/world.hpp"

struct tenure::RootSource::Registration {
  std::string name;
  std::function<void(Tracer&)> trace;
  std::size_t position = 0;  // among the sources
};

namespace tenure::internal {

inline constexpr std::array root_kinds{RootKind::strong, RootKind::pinning, RootKind::weak};

// The objects that cleanup has yet to get to.
class PendingRoots {
 public:
  virtual void trace_pending(Tracer& tracer) = 0;

 protected:
  ~PendingRoots() = default;
};

class RootSet {
 public:
  static RootSet& get() { return instance.value; }

  // ---- For a running thread ----

  RootTable::Entry* add_cell(const RuntimeCall& call, RootKind kind, RootCell* cell);
  void remove_cell(const RuntimeCall& call, RootTable::Entry* entry);

  // The same for try_quickly(). They give nothing if they would need a lock.
  TENURE_INLINE RootTable::Entry* try_add_cell(RootKind kind, RootCell* cell) {
    return table(kind).can_add(own_cache(kind)) ? own_cache(kind).add(cell) : nullptr;
  }
  TENURE_INLINE bool try_remove_cell(RootTable::Entry* entry) {
    const RootKind kind = RootTable::Chunk::of(entry).kind;
    if (!table(kind).can_remove(own_cache(kind))) return false;
    own_cache(kind).push(entry);
    return true;
  }

  void add_source(const RuntimeCall& call, RootSource::Registration& source);
  void remove_source(const RuntimeCall& call, const RootSource::Registration& source);

  // `root` is a Root or a Pin that is not on a stack, or its slot.
  static void set_purpose(const RuntimeCall& call, const void* root, RootPurpose purpose);
  static RootPurpose purpose_of(const void* root);

  // With the WorldLock, as a heap starts and ends.
  void set_pending(PendingRoots* pending) {
    TENURE_ASSERT(World::get().is_locked_here());
    pending_ = pending;
  }

  // ---- In a pause ----

  [[nodiscard]] std::size_t rough_cell_count(RootKind kind) const { return table(kind).entries_in_use(); }

  // Cells come in batches, which workers can share out. A young collection skips most that had no store.
  [[nodiscard]] std::size_t batch_count(RootKind kind) const { return table(kind).chunks().size(); }
  template <class Visit>
  void for_each_cell_in(RootKind kind, std::size_t batch, CollectionKind collection, Visit visit) const {
    const RootTable::Chunk& chunk = *table(kind).chunks()[batch];
    chunk.for_each_slot(collection == CollectionKind::full ? RootTable::all_groups : chunk.dirty, visit);
  }

  // Calls visit(slot) for each cell that such a collection visits.
  template <class Visit>
  void for_each_cell(RootKind kind, CollectionKind collection, Visit visit) const {
    for (std::size_t batch = 0; batch < batch_count(kind); ++batch)
      for_each_cell_in(kind, batch, collection, visit);
  }

  // After a collection. Young ones skip a group of cells from now on, unless is_young(pointer) for one of
  // them.
  template <class IsYoung>
  void forget_old_cells(IsYoung is_young) {
    for_each_chunk([&](RootTable::Chunk& chunk) {
      chunk.unmarked |= chunk.dirty;
      chunk.for_each_slot(std::exchange(chunk.dirty, 0), [&](Slot slot) {
        if (is_young(slot.load())) chunk.dirty |= chunk.group_of(&entry_of(slot.word<WideWord>()));
      });
    });
  }
  // The same if nothing is young.
  void forget_all_cells();
  void remember_all_cells();
  [[nodiscard]] static bool is_remembered(Slot cell);

  // For a concurrent marking, which has to visit each cell after its start, and again after a store.
  void unmark_all_cells();
  template <class Visit>
  bool mark_cells_in(RootKind kind, std::size_t batch, Visit visit) {  // false if there were none
    RootTable::Chunk& chunk = *table(kind).chunks()[batch];
    chunk.for_each_slot(chunk.unmarked, visit);
    return std::exchange(chunk.unmarked, 0) != 0;
  }

  [[nodiscard]] std::span<RootSource::Registration* const> sources() const { return sources_; }
  void trace_sources(Tracer& tracer) const;
  void trace_pending(Tracer& tracer) const { pending_->trace_pending(tracer); }
  void trace_sources_and_pending(Tracer& tracer) const;

  // Nulls what points into `heap`, but for what is pending and for the stacks of running cleanup tasks.
  void clear(Span heap) const;

  // For memory whose Roots nothing will destroy, such as an object that has died in its constructor.
  void forget_cells_in(Span memory) const;

  // Gives back the memory of tables that are mostly empty.
  void shrink();

  // For fork.
  template <class Visit>
  void for_each_mutex(Visit visit) {
    visit(sources_mutex_);
    for (RootTable& each : tables_) visit(each.mutex());
  }

 private:
  [[nodiscard]] RootTable& table(RootKind kind) { return tables_[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] const RootTable& table(RootKind kind) const {
    return tables_[static_cast<std::size_t>(kind)];
  }

  template <class Visit>
  void for_each_chunk(Visit visit) {
    for (const RootTable& each : tables_) {
      for (RootTable::Chunk* chunk : each.chunks()) visit(*chunk);
    }
  }

  static RootTable::Entry& entry_of(const void* root) {
    return *reinterpret_cast<RootTable::Entry*>(static_cast<const RootCell*>(root)->link());
  }
  static RootTable::Cache& own_cache(RootKind kind) { return own_caches[static_cast<std::size_t>(kind)]; }
  static RootTable::Cache& own_cache(const RuntimeCall& call, RootKind kind);

  static os::Immortal<RootSet> instance;
  static __thread std::array<RootTable::Cache, root_kinds.size()> own_caches
      __attribute__((tls_model("initial-exec")));

  std::array<RootTable, root_kinds.size()> tables_{RootTable(RootKind::strong), RootTable(RootKind::pinning),
                                                   RootTable(RootKind::weak)};
  std::mutex sources_mutex_;
  os::MappedVector<RootSource::Registration*> sources_;
  PendingRoots* pending_ = nullptr;
};

}  // namespace tenure::internal
