#include "collect/compactor.hpp"

#include <utility>

#include "collect/prefetch.hpp"
#include "heap/scan.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t work_per_region = 1024;

}  // namespace

// Sets bits in words that other workers are changing too, with one atomic operation for each word.
class Compactor::GatheredBits {
 public:
  GatheredBits() = default;
  GatheredBits(const GatheredBits&) = delete;
  GatheredBits& operator=(const GatheredBits&) = delete;
  ~GatheredBits() { flush(); }

  TENURE_INLINE void add(std::uint64_t& word, std::uint64_t bits) {
    if (&word != word_) flush();
    word_ = &word;
    bits_ |= bits;
  }

 private:
  void flush() {
    if (word_ != nullptr) __atomic_fetch_or(word_, std::exchange(bits_, 0), __ATOMIC_RELAXED);
  }

  std::uint64_t* word_ = nullptr;
  std::uint64_t bits_ = 0;
};

// Points slots at their targets' new addresses. That must happen exactly once for each slot.
class alignas(64) Compactor::Updater final : public Tracer {
 public:
  Updater(Span heap, const CompactionPlan& plan) : heap_(heap), plan_(plan), direct_(*this) {}

  TENURE_INLINE void update(Slot slot) const {
    if (const std::optional<void*> word = changed(slot.load())) slot.store(*word);
  }

  // Only the slots in `range`.
  TENURE_INLINE void update(const Object* object, Span range = whole_object) {
    const Header header = object->header();
    const Type& type = header.type();
    if (!type.traced_by_code) [[likely]] {
      if (header.phase() == Phase::whole)
        type.for_each_masked(object->payload(), [&](Slot slot) { update(slot); });
    } else if (type.info->elements_are_slots && type.info->trace == nullptr) {
      scan_range(object, header, range, direct_);
    } else {
      update_by_code(range, [&](Tracer& tracer) { scan_range(object, header, range, tracer); });
    }
  }

  // A program's code may name a slot twice, as it does for a virtual base, so all are read before any is
  // written.
  template <class Code>
  void update_by_code(Span range, Code code) {
    range_ = range;
    code(*this);
    for (const Store& store : pending_) store.slot.store(store.value);
    pending_.clear();
  }

  void visit(Slot slot) override {
    if (!range_.contains(slot.address())) return;
    if (const std::optional<void*> word = changed(slot.load())) pending_.push_back({slot, *word});
  }

 private:
  // A pointer that stays is not stored again: one at an odd offset would take the barrier's slow path.
  [[nodiscard]] TENURE_INLINE std::optional<void*> changed(const void* word) const {
    if (!may_move(word)) return std::nullopt;
    void* const moved = new_address(word);
    return moved != word ? std::optional(moved) : std::nullopt;
  }

  // For layouts that name each slot once.
  class Direct final : public Tracer {
   public:
    explicit Direct(const Updater& updater) : updater_(updater) {}
    TENURE_INLINE void visit(Slot slot) override { updater_.update(slot); }

   private:
    const Updater& updater_;
  };

  struct Store {
    Slot slot;
    void* value;
  };

  [[nodiscard]] TENURE_INLINE bool may_move(const void* word) const {
    return heap_.contains(untagged(word)) && plan_.role_at(untagged(word)) == CompactionPlan::Role::sliding;
  }

  [[nodiscard]] TENURE_INLINE void* new_address(const void* word) const {
    return retargeted(word, plan_.new_start(untagged(word) - header_size) + header_size);
  }

  Span heap_;
  const CompactionPlan& plan_;
  Direct direct_;
  Span range_;
  os::MappedVector<Store> pending_;
};

Compactor::Compactor(Space& space, WorkerPool& pool)
    : space_(space), pool_(pool), occupied_(space.regions.commitment()) {
  for (unsigned worker = 0; worker < pool.max_workers(); ++worker)
    updaters_.push_back(std::make_unique<Updater>(space.regions.reservation(), plan_));
}

Compactor::~Compactor() = default;

// The marks give the new addresses to the end, so the new marks gather in `old`, which the sweep rewrites
// anyway.
void Compactor::run(std::span<Object* const> pinned, Thoroughness thoroughness,
                    ReferenceProcessor& references) {
  plan_.make(pinned, thoroughness);
  space_.old.table.clear(space_.regions.used_span());
  const std::span<const CompactionPlan::Source> sources = plan_.sources();
  for (const CompactionPlan::Source& source : sources)
    occupied_[space_.regions.span_of(source.region).begin] = true;
  pool_.for_each(sources.size(), sources.size() * work_per_region,
                 [&](unsigned worker, std::size_t index) { compact(sources[index], *updaters_[worker]); });
  update_runs();
  update_roots(references);

  space_.regions.for_each([&](RegionIndex region, RegionFlags flags) {
    const Span span = space_.regions.span_of(region);
    if (!flags.has(RegionFlags::run) && plan_.role_at(span.begin) != CompactionPlan::Role::dense)
      space_.marks.table.copy_from(space_.old.table, span);
  });
  plan_.clear();
}

void Compactor::update_runs() {
  run_regions_.clear();
  space_.regions.for_each([&](RegionIndex region, RegionFlags flags) {
    if (flags.has(RegionFlags::run)) run_regions_.push_back(region);
  });
  pool_.for_each(run_regions_.size(), run_regions_.size() * work_per_region,
                 [&](unsigned worker, std::size_t index) {
                   const Span span = space_.regions.span_of(run_regions_[index]);
                   const Object* const object = space_.object_of_run(span.begin);
                   if (!space_.marks.has(object->start())) return;
                   if (object->type().traces_in_slices()) {
                     updaters_[worker]->update(object, span);
                   } else if (span.contains(object->start())) {
                     updaters_[worker]->update(object);
                   }
                 });
}

// What a stack or a Pin points at has not moved.
void Compactor::update_roots(ReferenceProcessor& references) {
  const RootSet& roots = RootSet::get();
  for (const RootKind kind : {RootKind::strong, RootKind::weak}) {
    pool_.for_each(roots.batch_count(kind), roots.batch_count(kind) * work_per_region,
                   [&](unsigned worker, std::size_t batch) {
                     roots.for_each_cell_in(kind, batch, CollectionKind::full,
                                            [&](Slot slot) { updaters_[worker]->update(slot); });
                   });
  }
  updaters_[0]->update_by_code(whole_object,
                               [&](Tracer& tracer) { roots.trace_sources_and_pending(tracer); });
  references.for_each_slot([&](Slot slot) { updaters_[0]->update(slot); });
}

void Compactor::compact(const CompactionPlan::Source& source, Updater& updater) {
  const Span region = space_.regions.span_of(source.region);
  if (plan_.role_at(region.begin) == CompactionPlan::Role::dense) {
    note_emptied(region);  // nothing slides here
    space_.marks.for_each_starting(region, [&](const Object* object) {
      __builtin_prefetch(Object::at(object->start() + stream_prefetch_distance));
      updater.update(object);
    });
    return;
  }
  // In two passes, so that other workers may soon slide in here, and no update waits for its object's copy.
  wait_until_emptied(source.targets, region.begin);
  for_each_group(region, [&](Span block, Address first_start) {
    if (!plan_.is_island(block.begin)) slide(block, plan_.new_start(first_start));
  });
  note_emptied(region);
  for_each_group(
      region, [&](Span block, Address first_start) { settle(block, plan_.new_start(first_start), updater); });
}

template <class Visit>
TENURE_INLINE void Compactor::for_each_group(Span region, Visit visit) const {
  for (Address block = region.begin; block < region.end; block += block_size) {
    if (const std::uint64_t starts = space_.marks.starts(block); starts != 0)
      visit({block, block + block_size}, block + word_size * static_cast<unsigned>(std::countr_zero(starts)));
  }
}

void Compactor::note_emptied(Span region) {
  __atomic_store_n(&occupied_[region.begin], false, __ATOMIC_SEQ_CST);
  emptied_.notify();
}

void Compactor::wait_until_emptied(Span targets, Address source) {
  for (Address region = align_down(targets.begin, region_size); region < targets.end && region != source;
       region += region_size) {
    const auto is_empty = [&] { return !__atomic_load_n(&occupied_[region], __ATOMIC_SEQ_CST); };
    if (!os::linger_until(is_empty)) emptied_.wait_until(is_empty);
  }
}

TENURE_INLINE void Compactor::slide(Span block, Address target) const {
  space_.marks.for_each_starting(block, [&](const Object* object) {
    __builtin_prefetch(Object::at(object->start() + stream_prefetch_distance));
    __builtin_prefetch(Object::at(target + stream_prefetch_distance), 1);
    const std::size_t size = object->size();
    copy_object(object, Object::at(target), size);
    target += size;
  });
}

// For the objects of `block`, of which the first is now at `start`.
TENURE_INLINE void Compactor::settle(Span block, Address start, Updater& updater) const {
  const bool is_island = plan_.is_island(block.begin);
  GatheredBits new_marks;
  space_.marks.for_each_starting(block, [&](const Object* original) {
    const Object* const object = is_island ? original : Object::at(start);
    const std::size_t size = object->size();
    space_.old.for_each_word(object->start(), size,
                             [&](std::uint64_t& word, std::uint64_t bits) { new_marks.add(word, bits); });
    updater.update(object);
    start += size;
  });
}

}  // namespace tenure::internal
