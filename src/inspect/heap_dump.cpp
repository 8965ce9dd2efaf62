#include "inspect/heap_dump.hpp"

#include <array>

#include "inspect/dump_classes.hpp"
#include "inspect/dump_objects.hpp"
#include "inspect/watches.hpp"

namespace tenure::internal {
namespace {

// Above any address.
constexpr HprofId first_watch_id = HprofId{1} << 56;

class NamedRoots {
 public:
  NamedRoots(const HeapGraph& graph, const GlobalNames& globals, DumpClasses& classes)
      : graph_(graph), globals_(globals), classes_(classes) {}

  void add(const GraphRoot& root) {
    if (root.place == GraphRoot::Place::source) return add_to(sources_, root.source->name, root);
    if (const auto global = globals_.find(root.slot); global != globals_.end())
      return add_to(global_roots_, global->second, root);
    if (graph_.is_dying(root)) return;  // what it holds is garbage
    name_.truncate(0);
    graph_.describe(name_, root);
    add_to(root.place == GraphRoot::Place::memory ? native_ : pending_, name_.view(), root);
  }

 private:
  // When a class is full, another of the same name follows.
  struct Holder {
    const char* name;
    ClassId id = ClassId::none;
    std::size_t count = 0;
  };

  void add_to(Holder& holder, std::string_view name, const GraphRoot& root) {
    if (holder.count % DumpClasses::max_fields == 0) {
      holder.id = classes_.add(holder.name, 0);
      classes_[holder.id].fields_are_static = true;
    }
    classes_.add_field(holder.id, holder.count++, name, id_of(root.target));
  }

  const HeapGraph& graph_;
  const GlobalNames& globals_;
  DumpClasses& classes_;
  TextBuffer name_;
  Holder global_roots_{"tenure::roots::Global"};
  Holder sources_{"tenure::roots::RootSource"};
  Holder native_{"tenure::roots::Native"};
  Holder pending_{"tenure::roots::Pending"};
};

// Calls visit(id, watch, object). The name's id is the next.
template <class Visit>
void for_each_live_watch(const Space& space, Visit visit) {
  HprofId id = first_watch_id;
  WatchList::for_each_watch([&](const Watch& watch) {
    if (const Object* const object = watch.object_in(space)) visit(std::exchange(id, id + 2), watch, object);
  });
}

void write_frame_root(HprofOutput& output, const GraphRoot& root) {
  constexpr std::uint32_t unknown_frame = ~std::uint32_t{0};
  const Mutator* const thread = root.stack->thread;
  output.item(hprof::Tag::root_java_frame, 16).id(id_of(root.target));
  output.u4(thread != nullptr ? static_cast<std::size_t>(thread->id()) : 0).u4(unknown_frame);
}

}  // namespace

// Readers expect the strings first, then the other records, then the segments.
void write_heap_dump(const HeapGraph& graph, const GlobalNames& globals, HprofOutput& output) {
  DumpClasses classes(output);
  DumpObjects objects(graph, output, classes);
  NamedRoots named_roots(graph, globals, classes);
  for (const GraphRoot& root : graph.roots()) {
    if (!root.is_weak() && root.place != GraphRoot::Place::stack) named_roots.add(root);
  }

  classes.write_loads();
  output.record(hprof::RecordTag::trace, 12).u4(HprofOutput::empty_trace).u4(0).u4(0);
  for_each_live_watch(graph.space, [&](HprofId id, const Watch& /*watch*/, const Object* /*object*/) {
    output.record(hprof::RecordTag::true_sizes, 16).id(id + 1).u8(0);
  });
  objects.write_sizes();

  classes.write_dumps();
  for (const GraphRoot& root : graph.roots()) {
    if (!root.is_weak() && root.place == GraphRoot::Place::stack) write_frame_root(output, root);
  }
  for_each_live_watch(graph.space, [&](HprofId id, const Watch& watch, const Object* object) {
    output.item(hprof::Tag::root_unknown, 8).id(id);
    output.instance(id, ClassId::watch, std::array{id + 1, id_of(object)});
    output.byte_array(id + 1, std::as_bytes(std::span(watch.name)));
  });
  objects.write_items();
  output.finish();
}

}  // namespace tenure::internal
