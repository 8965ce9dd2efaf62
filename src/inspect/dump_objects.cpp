#include "inspect/dump_objects.hpp"

#include <algorithm>
#include <limits>

#include "inspect/slot_name.hpp"

namespace tenure::internal {
namespace {

// A slot's field goes by its offset. These come after them.
constexpr std::size_t values_field = std::numeric_limits<std::size_t>::max();
constexpr std::size_t bytes_field = values_field - 1;

HprofId bytes_id_of(const Object* object) { return object->start(); }
HprofId values_id_of(const Object* key) { return key->start() + header_size / 2; }

// The others are dead, and stay only until their destructors have run.
bool is_dumped(const Object* object) {
  return object->header().phase() == Phase::whole || object->header().is_unfinished();
}

template <class Visit>
void for_each_dumped(const Space& space, Visit visit) {
  space.for_each_object([&](const Object* object) {
    if (is_dumped(object)) visit(object);
  });
}

ClassId reference_class_for(Edge::Kind kind) {
  if (kind == Edge::Kind::soft_referent) return ClassId::soft_reference;
  if (kind == Edge::Kind::weak_referent) return ClassId::weak_reference;
  return kind == Edge::Kind::phantom_referent ? ClassId::phantom_reference : ClassId::none;
}

std::span<const std::byte> elements_of(const Object* object) {
  const Type& type = object->type();
  const std::size_t size = object->length(type) * type.info->element_size;
  return {reinterpret_cast<const std::byte*>(object->start() + type.fixed_size),
          type.name() == "tenure::String" ? size - 1 : size};  // without its NUL
}

}  // namespace

DumpObjects::DumpObjects(const HeapGraph& graph, HprofOutput& output, DumpClasses& classes)
    : space_(graph.space), index_(graph.index), output_(output), classes_(classes) {
  for_each_dumped(space_, [&](const Object* object) {
    add_class(object);
    for_each_edge(index_, object, [&](const Edge& edge) { survey(object, edge); });
  });
  std::ranges::sort(entries_, {}, &Entry::key);
  for (const Entry& entry : entries_) {
    if (!classes.has_field(class_of(entry.key), values_field))
      classes.add_field(class_of(entry.key), values_field, "<value for this key>");
  }
}

void DumpObjects::add_class(const Object* object) {
  const auto index = static_cast<std::size_t>(object->header().type_index());
  while (class_by_type_.size() <= index) class_by_type_.push_back(ClassId::none);
  if (class_by_type_[index] != ClassId::none) return;
  const Type& type = object->type();
  const ClassId id = class_by_type_[index] = classes_.add(
      type.name(), std::min<std::size_t>(type.fixed_size, std::numeric_limits<std::int32_t>::max()));
  classes_[id].is_array = type.info->elements_are_slots || type.info->trace_elements != nullptr;
  if (has_bytes(object)) classes_.add_field(id, bytes_field, "value");
}

void DumpObjects::survey(const Object* holder, const Edge& edge) {
  if (edge.kind == Edge::Kind::strong) return add_slot(holder, edge.slot);
  if (edge.kind == Edge::Kind::ephemeron && edge.target != nullptr && is_dumped(edge.key))
    entries_.push_back({edge.key, edge.target});
  if (const ClassId super = reference_class_for(edge.kind); super != ClassId::none)
    classes_[class_of(holder)].super = super;
}

void DumpObjects::add_slot(const Object* holder, Address slot) {
  const ClassId id = class_of(holder);
  const std::size_t offset = slot - holder->start();
  if (classes_[id].is_array || classes_.has_field(id, offset)) return;
  if (offset >= holder->type().fixed_size || classes_.fields_of(id).size() == DumpClasses::max_fields) {
    classes_[id].is_array = true;
    return;
  }
  name_.truncate(0);
  append_slot_name(name_, holder, slot);
  const std::string_view name = name_.view().substr(name_.view().starts_with('.') ? 1 : 0);
  classes_.add_field(id, offset, name.empty() ? "storage" : name);
}

bool DumpObjects::has_bytes(const Object* object) const {
  return object->type().has_elements && !classes_[class_of(object)].is_array;
}

std::span<const DumpObjects::Entry> DumpObjects::entries_of(const Object* key) const {
  return {std::ranges::lower_bound(entries_, key, {}, &Entry::key),
          std::ranges::upper_bound(entries_, key, {}, &Entry::key)};
}

void DumpObjects::write_sizes() {
  constexpr std::size_t ids_per_record = 8192;
  const auto flush = [&] {
    if (!ids_.empty()) output_.record(hprof::RecordTag::true_sizes, ids_.size() * sizeof(HprofId));
    for (const HprofId word : ids_) output_.u8(word);
    ids_.clear();
  };
  const auto add = [&](HprofId id, std::size_t size) {
    ids_.append(std::array<HprofId, 2>{id, size});
    if (ids_.size() == ids_per_record) flush();
  };
  for_each_dumped(space_, [&](const Object* object) {
    const DumpClasses::Class& dumped = classes_[class_of(object)];
    if (has_bytes(object)) add(bytes_id_of(object), 0);
    if (entries_of(object).size() > 1) add(values_id_of(object), 0);
    if (dumped.is_array || object->size() != dumped.instance_size) add(id_of(object), object->size());
  });
  flush();
}

void DumpObjects::write_items() {
  for_each_dumped(space_, [&](const Object* object) {
    if (has_bytes(object)) output_.byte_array(bytes_id_of(object), elements_of(object));
    const HprofId values = write_values_of(object);
    classes_[class_of(object)].is_array ? write_array(object, values) : write_instance(object, values);
  });
}

// Returns what the key points at.
HprofId DumpObjects::write_values_of(const Object* key) {
  const std::span<const Entry> entries = entries_of(key);
  if (entries.size() <= 1) return entries.empty() ? 0 : id_of(entries[0].value);
  ids_.clear();
  for (const Entry& entry : entries) ids_.push_back(id_of(entry.value));
  output_.object_array(values_id_of(key), ClassId::values_of_key, ids_);
  return values_id_of(key);
}

void DumpObjects::write_instance(const Object* object, HprofId values) {
  const ClassId id = class_of(object);
  const std::span<const DumpClasses::Field> fields = classes_.fields_of(id);
  ids_.clear();
  for (const DumpClasses::Field& field : fields) {
    if (field.key == bytes_field) {
      ids_.push_back(bytes_id_of(object));
    } else {
      ids_.push_back(field.key == values_field ? values : 0);
    }
  }
  if (classes_[id].super != ClassId::object) ids_.push_back(0);  // the referent

  for_each_edge(index_, object, [&](const Edge& edge) {
    if (edge.kind == Edge::Kind::strong) {
      const auto field =
          std::ranges::lower_bound(fields, edge.slot - object->start(), {}, &DumpClasses::Field::key);
      // A thread that has woken may have changed a variant since the survey.
      if (field != fields.end() && field->key == edge.slot - object->start())
        ids_[static_cast<std::size_t>(field - fields.begin())] = id_of(edge.target);
    } else if (reference_class_for(edge.kind) != ClassId::none) {
      ids_.back() = id_of(edge.target);
    }
  });
  output_.instance(id_of(object), id, ids_);
}

// With at most one slot to an element, each keeps its index. The slots of the fixed part come last.
void DumpObjects::write_array(const Object* object, HprofId values) {
  const Type& type = object->type();
  const Address elements = object->start() + type.fixed_size;
  edges_.clear();
  for_each_edge(index_, object, [&](const Edge& edge) {
    if (edge.kind == Edge::Kind::strong) edges_.push_back(edge);
  });
  std::ranges::sort(edges_, {}, [&](const Edge& edge) { return edge.slot - elements; });

  ids_.clear();
  for (const Edge& edge : edges_) {
    if (type.has_elements && edge.slot >= elements) {
      while (ids_.size() < (edge.slot - elements) / type.info->element_size) ids_.push_back(0);
    }
    ids_.push_back(id_of(edge.target));
  }
  if (values != 0) ids_.push_back(values);
  output_.object_array(id_of(object), class_of(object), ids_);
}

}  // namespace tenure::internal
