#include "roots/root_set.hpp"

#include "heap/scan.hpp"
#include "threads/stack_scan.hpp"

namespace tenure::internal {

constinit os::Immortal<RootSet> RootSet::instance;
__thread std::array<RootTable::Cache, root_kinds.size()> RootSet::own_caches
    __attribute__((tls_model("initial-exec")));

RootTable::Cache& RootSet::own_cache(const RuntimeCall& call, RootKind kind) {
  TENURE_ASSERT(call.mutator().is_running_in_runtime());
  call.mutator().before_detaching = [] {
    for (const RootKind each : root_kinds) get().table(each).give_back(own_cache(each));
  };
  return own_cache(kind);
}

RootTable::Entry* RootSet::add_cell(const RuntimeCall& call, RootKind kind, RootCell* cell) {
  return table(kind).add(own_cache(call, kind), cell);
}

void RootSet::remove_cell(const RuntimeCall& call, RootTable::Entry* entry) {
  const RootKind kind = RootTable::Chunk::of(entry).kind;
  table(kind).remove(own_cache(call, kind), entry);
}

void RootSet::add_source(const RuntimeCall& call, RootSource::Registration& source) {
  const std::lock_guard lock(sources_mutex_);
  source.position = sources_.size();
  sources_.push_back(&source);
  World::get().has_root_callbacks.store(true);
  call.mutator().accept_suspend_signal();
}

void RootSet::remove_source(const RuntimeCall& /*call*/, const RootSource::Registration& source) {
  const std::lock_guard lock(sources_mutex_);
  TENURE_ASSERT(sources_[source.position] == &source);
  sources_.back()->position = source.position;
  sources_[source.position] = sources_.back();
  sources_.pop_back();
  World::get().has_root_callbacks.store(!sources_.empty());
}

void RootSet::set_purpose(const RuntimeCall& /*call*/, const void* root, RootPurpose purpose) {
  entry_of(root) |= static_cast<RootTable::Entry>(purpose);
}

RootPurpose RootSet::purpose_of(const void* root) {
  return static_cast<RootPurpose>(entry_of(root) & RootTable::purpose_mask);
}

void RootSet::remember_all_cells() {
  for_each_chunk([](RootTable::Chunk& chunk) { chunk.dirty = RootTable::all_groups; });
}

void RootSet::forget_all_cells() {
  for_each_chunk([](RootTable::Chunk& chunk) { chunk.unmarked |= std::exchange(chunk.dirty, 0); });
}

void RootSet::unmark_all_cells() {
  for_each_chunk([](RootTable::Chunk& chunk) { chunk.unmarked = RootTable::all_groups; });
}

bool RootSet::is_remembered(Slot cell) {
  const RootTable::Entry* const entry = &entry_of(cell.word<WideWord>());
  const RootTable::Chunk& chunk = RootTable::Chunk::of(entry);
  return (chunk.dirty & chunk.group_of(entry)) != 0;
}

void RootSet::trace_sources(Tracer& tracer) const {
  TENURE_ASSERT(World::get().is_stopped());
  for (const RootSource::Registration* source : sources_) source->trace(tracer);
}

void RootSet::trace_sources_and_pending(Tracer& tracer) const {
  trace_sources(tracer);
  trace_pending(tracer);
}

void RootSet::clear(Span heap) const {
  SlotVisitor clearer([&](Slot slot) {
    if (heap.contains(untagged(slot.load()))) slot.store(nullptr);
  });
  for (const RootKind kind : root_kinds)
    for_each_cell(kind, CollectionKind::full, [&](Slot slot) { clearer.visit(slot); });
  trace_sources(clearer);

  os::MappedVector<StackWord> words;
  StackScan{heap, words}.run(StackScan::Of::program);
  for (const StackWord& word : words) {
    if (word.holder) word.clear_holder();
  }
}

// Their entries can be used again after the next shrink().
void RootSet::forget_cells_in(Span memory) const {
  for (RootTable::Chunk* chunk : table(RootKind::strong).chunks()) {
    for (RootTable::Entry& entry : chunk->entries) {
      if (memory.contains(load_relaxed(entry)) && !RootTable::is_free(load_relaxed(entry)))
        store_relaxed(entry, 1);
    }
  }
}

void RootSet::shrink() {
  TENURE_ASSERT(World::get().is_stopped());
  for (RootTable& each : tables_) each.shrink();
}

}  // namespace tenure::internal
