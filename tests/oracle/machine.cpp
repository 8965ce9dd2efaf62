#include "oracle/machine.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include <tenure/make.hpp>

namespace oracle {
namespace {

// Eden can hold all that the script allocates there, and Old everything, so nothing collects by itself.
tenure::Options options_for(const Script& script, bool is_concurrent) {
  const std::size_t size = (script.object_count + 8) * 3 * (largest_padding + largest_payload);
  const tenure::Options options{.initial_heap_size = size,
                                .max_heap_size = size,
                                .pretenure_size_threshold = largest_padding,
                                .soft_policy = tenure::soft_policy::only_under_pressure()};
  return is_concurrent ? Interference::adjust(options) : options;
}

std::string text_of(bool truth) { return truth ? "true" : "false"; }

std::string text_of(const Value& value) { return value ? std::to_string(value.body().id) : "-"; }

template <class Range, class Text>
std::string list_of(const Range& items, Text text) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : " ") + text(item);
  return "[" + list + "]";
}

std::string list_of(const std::multimap<int, std::string>& log) {
  return list_of(log, [](const auto& entry) { return entry.second; });
}

// By ID, through fields only.
std::map<int, Value> reachable_from(std::vector<Value> pending) {
  std::map<int, Value> reached;
  while (!pending.empty()) {
    const Value object = pending.back();
    pending.pop_back();
    if (!object || !reached.emplace(object.body().id, object).second) continue;
    for (const Link& field : object.body().fields) pending.push_back(field.load());
  }
  return reached;
}

std::string describe(const Value& object) {
  std::string fields;
  for (const Link& field : object.body().fields)
    fields += (fields.empty() ? "" : ",") + text_of(field.load());
  const tenure::Reference* const reference = object.as_reference();
  return text_of(object) + "(" + fields + ")" +
         (reference != nullptr && !reference->refers_to(nullptr) ? "*" : "") +
         (object.body().is_intact() ? "" : "!");
}

}  // namespace

Machine::Machine(const Script& script, bool is_concurrent)
    : layouts_(script.steps.size()), heap_(options_for(script, is_concurrent)) {
  if (is_concurrent) interference_.emplace(script.steps.size());
  for (auto& queue : queues_) queue = tenure::make<tenure::ReferenceQueue>();
  for (int target = none; target < register_count; ++target)
    finalizers_[target] = [this, target](const Value& object) { finalize(object, target); };
}

std::optional<std::string> Machine::run(const Step& step) {
  line_ = step.line;
  if (interference_) interference_->between_steps();
  const auto [first, second, third, fourth] = step.operands;
  switch (step.operation) {
    case Operation::make_plain:
      registers_[first] = make_object(next_layout(), second, third, nullptr);
      break;
    case Operation::make_finalizable:
    case Operation::make_resurrecting:
      registers_[first] = noticeable(make_object(next_layout(), second, third, &finalizers_.at(fourth)));
      break;
    case Operation::make_soft:
      registers_[first] = new_reference(Kind::soft, second, third, fourth);
      break;
    case Operation::make_weak:
      registers_[first] = new_reference(Kind::weak, second, third, fourth);
      break;
    case Operation::make_phantom:
      registers_[first] = new_reference(Kind::phantom, second, third, fourth);
      break;
    case Operation::store:
      object_in(first).body().fields[second].store(value_in(third));
      break;
    case Operation::load:
      registers_[first] = object_in(second).body().fields[third].load();
      break;
    case Operation::move:
    case Operation::drop:
      registers_[first] = value_in(second);
      break;
    case Operation::get:
      return text_of(registers_[first] = reference_in(second).referent());
    case Operation::refers:
      return text_of(reference_in(first).as_reference()->refers_to(value_in(second).object));
    case Operation::clear:
      reference_in(first).as_reference()->clear();
      break;
    case Operation::enqueue:
      return text_of(reference_in(first).as_reference()->enqueue());
    case Operation::drain:
      return drain(first, second);
    case Operation::cleaner:
      add_action(first, noticeable(object_in(second)), value_in(third));
      break;
    case Operation::clean:
      run_action(first);
      break;
    case Operation::gc:
      interference_ ? interference_->collect() : tenure::collect();
      tenure::await_cleanup();
      break;
    case Operation::pressure:
      interference_ ? interference_->collect_clearing_soft() : tenure::collect_clearing_soft();
      tenure::await_cleanup();
      break;
    case Operation::finalized:
      return list_of(std::exchange(finalized_, {}));
    case Operation::cleaned:
      return list_of(std::exchange(cleaned_, {}));
    case Operation::graph:
      return graph();
  }
  return std::nullopt;
}

Value Machine::value_in(int index) const { return index == none ? Value{} : registers_[index]; }

Value Machine::object_in(int index) const {
  if (!registers_[index]) throw BadScript(line_, "r" + std::to_string(index) + " is null");
  return registers_[index];
}

Value Machine::reference_in(int index) const {
  if (object_in(index).as_reference() == nullptr)
    throw BadScript(line_, "r" + std::to_string(index) + " does not hold a reference");
  return registers_[index];
}

Layout Machine::next_layout() {
  constexpr std::array mix{Layout::movable,         Layout::movable,     Layout::movable, Layout::movable,
                           Layout::with_destructor, Layout::second_base, Layout::large,   Layout::born_old};
  return mix[(layouts_() >> 8) % mix.size()];
}

Value Machine::noticeable(const Value& value) {
  if (interference_) interference_->spare(value);
  return value;
}

Value Machine::new_reference(Kind kind, int id, int referent, int queue) {
  return make_reference(next_layout(), id, kind, noticeable(value_in(referent)),
                        queue == none ? nullptr : queues_[queue].get());
}

void Machine::finalize(const Value& object, int target) {
  const std::lock_guard lock(cleanup_mutex_);
  if (interference_) interference_->spare_all_from(object);
  std::int64_t sum = 0;
  for (const auto& [id, reached] : reachable_from({object})) sum += id;
  const int id = object.body().id;
  finalized_.emplace(id, std::to_string(id) + ":" + std::to_string(sum));
  if (target != none && (!registers_[target] || registers_[target].body().id < id))
    registers_[target] = object;
}

void Machine::add_action(int number, const Value& object, const Value& held) {
  if (actions_.contains(number))
    throw BadScript(line_, "there already is an action " + std::to_string(number));
  actions_[number] = tenure::Cleaner::create(object.object, [this, number, held] {
    const std::lock_guard lock(cleanup_mutex_);
    cleaned_.emplace(number, std::to_string(number));
  });
}

void Machine::run_action(int number) {
  if (!actions_.contains(number)) throw BadScript(line_, "there is no action " + std::to_string(number));
  if (const tenure::Root cleaner = actions_[number].lock()) cleaner->clean();
}

std::string Machine::drain(int queue, int target) {
  std::multimap<int, Value> removed;
  while (const tenure::Root reference = queues_[queue]->poll()) {
    const Value value = value_of(*reference);
    removed.emplace(value.body().id, value);
  }
  if (target != none) registers_[target] = removed.empty() ? Value{} : removed.begin()->second;
  return list_of(removed, [](const auto& entry) { return text_of(entry.second); });
}

std::string Machine::graph() const {
  return list_of(registers_, [](const Value& value) { return text_of(value); }) + " " +
         list_of(reachable_from({registers_.begin(), registers_.end()}),
                 [](const auto& entry) { return describe(entry.second); });
}

}  // namespace oracle
