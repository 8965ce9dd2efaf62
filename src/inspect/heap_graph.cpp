#include "inspect/heap_graph.hpp"

#include <algorithm>
#include <array>

#include "inspect/edges.hpp"
#include "inspect/root_owners.hpp"
#include "os/thread.hpp"

namespace tenure::internal {
namespace {

using Form = GraphRoot::Form;
using Place = GraphRoot::Place;

GraphRoot root_at(const Edge& edge, Place place) {
  return {edge.target, edge.slot, place, edge.kind == Edge::Kind::strong ? Form::root : Form::weak_root, {}};
}

Form form_of(const StackWord& word, const Stack& stack) {
  if (word.claim == StackWord::Claim::watches) return Form::weak_root;
  if (!word.holder) return Form::word;
  const Span locals{address_of(stack.locals.begin()), address_of(stack.locals.end())};
  return locals.contains(word.holder.address()) ? Form::c_handle : Form::root;
}

Form form_of(RootKind kind, RootPurpose purpose) {
  if (purpose == RootPurpose::c_handle) return Form::c_handle;
  if (purpose == RootPurpose::thread_locals) return Form::thread_locals;
  if (purpose == RootPurpose::cleaner) return Form::cleaner;
  if (kind == RootKind::weak) return Form::weak_root;
  return kind == RootKind::pinning ? Form::pin : Form::root;
}

void describe_stack(TextBuffer& text, const StackEnd& stack) {
  if (stack.thread == nullptr) {
    text << "the stack of the fiber at " << TextBuffer::Hex{stack.stack->bounds().low};
  } else {
    text << "the stack of thread " << static_cast<std::size_t>(stack.thread->id()) << " ("
         << os::thread_name(stack.thread->addressee.handle).data() << ")";
  }
}

}  // namespace

const char* name_of(Form form) {
  constexpr std::array names{"Root",
                             "Pin",
                             "WeakRoot",
                             "C handle",
                             "thread's table of ThreadLocal values",
                             "Cleaner that has not run",
                             "word"};
  return names[static_cast<std::size_t>(form)];
}

// Of two roots that name one object, the earlier tells a reader more.
HeapGraph::HeapGraph(const Space& heap) : space(heap), is_complete_(index.build()) {
  if (!is_complete_) return;
  add_sources();
  add_tables();
  add_stacks();
  add_unfinished_objects();
  EdgeTracer pending(index, nullptr,
                     [&](const Edge& edge) { roots_.push_back(root_at(edge, Place::cleanup)); });
  RootSet::get().trace_pending(pending);
  roots_.erase_if([](const GraphRoot& root) { return root.target == nullptr; });
}

void HeapGraph::add_sources() {
  for (const RootSource::Registration* source : RootSet::get().sources()) {
    EdgeTracer tracer(index, nullptr, [&](const Edge& edge) {
      roots_.push_back(root_at(edge, Place::source));
      roots_.back().source = source;
    });
    source->trace(tracer);
  }
}

void HeapGraph::add_tables() {
  const std::size_t first = roots_.size();
  for (const RootKind kind : root_kinds) {
    if (kind == RootKind::weak) find_root_owners(space, std::span(roots_).subspan(first));
    EdgeTracer tracer(index, nullptr, [&](const Edge& edge) {
      roots_.push_back(root_at(edge, Place::memory));
      roots_.back().form = form_of(kind, RootSet::purpose_of(reinterpret_cast<const void*>(edge.slot)));
    });
    RootSet::get().for_each_cell(kind, CollectionKind::full, [&](Slot slot) { tracer.visit(slot); });
  }
}

void HeapGraph::add_stacks() {
  os::MappedVector<StackWord> words;
  StackScan{space.regions.used_span(), words, &stacks_}.run(StackScan::Of::all);

  std::size_t position = 0;
  for (const StackEnd& stack : stacks_) {
    for (; position < stack.position; ++position) {
      const StackWord& word = words[position];
      if (word.claim == StackWord::Claim::borrows) continue;
      GraphRoot root{nullptr, word.holder.address(), Place::stack, form_of(word, *stack.stack), {&stack}};
      root.belongs_to_running_cleanup = stack.thread != nullptr && stack.thread->runs_cleanup();
      add_word(root, word.value);
      // An end() pointer belongs to the object before it.
      if (root.form == Form::word && index.containing(word.value - 1) != index.containing(word.value))
        add_word(root, word.value - 1);
    }
  }
}

// After the stacks: an object in its destructor is told by the Root that its cleanup thread holds.
void HeapGraph::add_unfinished_objects() {
  os::MappedVector<const Object*> held_by_cleanup;
  for (const GraphRoot& root : roots_) {
    if (root.belongs_to_running_cleanup) held_by_cleanup.push_back(root.target);
  }
  space.for_each_object([&](const Object* object) {
    if (!object->header().is_unfinished()) return;
    GraphRoot root{object, object->start(), Place::unfinished_object, Form::word, {}};
    root.belongs_to_running_cleanup = std::ranges::find(held_by_cleanup, object) != held_by_cleanup.end();
    roots_.push_back(root);
    for_each_unfinished_word(object, [&](Address value) { add_word(root, value); });
  });
}

void HeapGraph::add_word(GraphRoot root, Address value) {
  root.target = index.containing(value);
  if (root.target != nullptr && root.target->header().phase() != Phase::doomed) roots_.push_back(root);
}

bool HeapGraph::is_dying(const GraphRoot& root) const {
  return root.is_owned() && index.containing(root.owners_word)->header().phase() == Phase::doomed;
}

void HeapGraph::describe(TextBuffer& text, const GraphRoot& root) const {
  switch (root.place) {
    case Place::stack:
      return describe_stack(text << "a " << name_of(root.form) << " on ", *root.stack);
    case Place::memory:
      text << "a " << name_of(root.form);
      if (root.form == Form::thread_locals || root.form == Form::cleaner) return;
      text << " in native memory at " << TextBuffer::Hex{root.slot};
      if (root.is_owned()) {
        const Object* const owner = index.containing(root.owners_word);
        text << ", owned by " << owner->type().name() << "+"
             << root.owners_word - address_of(owner->payload());
      }
      return;
    case Place::source:
      text << "the RootSource '" << root.source->name << "'";
      return;
    case Place::unfinished_object:
      text << "the running constructor or destructor of " << Object::at(root.slot)->type().name();
      return;
    case Place::cleanup:
      text << "a finalizer, action or enqueueing that is due";
      return;
  }
}

}  // namespace tenure::internal
