#include "hprof/class_table.hpp"

#include <algorithm>

#include "hprof/encoding.hpp"
#include "hprof/limits.hpp"

namespace tenure::hprof {
namespace {

// hprof-conv gives Android's dumps the JVM's version, but leaves their names alone. A JVM that runs Android's
// classes in a test spells them with slashes.
Producer producer_of(const Contents& contents) {
  if (contents.is_android) return Producer::android;
  for (const Id id : contents.class_names.ids()) {
    const std::string_view name = contents.name(*contents.class_names.find(id));
    if (name == "tenure::Heap") return Producer::tenure;
    if (name == "dalvik.system.VMRuntime" && contents.file.id_size == 4) return Producer::android;
  }
  return Producer::jvm;
}

// The JDK and Android list every finalizable object and every cleaner, so that each leads to all the others.
bool links_cleaners(std::string_view declarer, std::string_view field) {
  constexpr std::array<std::string_view, 8> listed{
      "java.lang.ref.Finalizer",
      "java.lang.ref.FinalizerReference",
      "sun.misc.Cleaner",
      "jdk.internal.ref.Cleaner",
      "jdk.internal.ref.PhantomCleanable",
      "jdk.internal.ref.CleanerImpl$CleanableList$Node",  // JDK 24
      "java.nio.BufferCleaner$PhantomCleaner",            // JDK 26
      "java.nio.BufferCleaner$CleanerList$Node"};
  return (field == "next" || field == "prev" || field == "node" || field == "arr") &&
         std::ranges::find(listed, declarer) != listed.end();
}

Strength strength_of(std::string_view declarer, std::string_view field) {
  if (declarer == "java.lang.ref.Reference") {
    if (field == "referent") return Strength::weak;
    const bool is_link =
        field == "discovered" || field == "next" || field == "pendingNext" || field == "queueNext";
    return is_link ? Strength::bookkeeping : Strength::strong;
  }
  if (declarer == "java.lang.ref.FinalizerReference" && field == "zombie") return Strength::weak;
  return links_cleaners(declarer, field) ? Strength::bookkeeping : Strength::strong;
}

const Field* field_named(const std::vector<Field>& fields, std::string_view name) {
  const auto field = std::ranges::find_if(fields, [&](const Field& each) { return each.name == name; });
  return field == fields.end() ? nullptr : &*field;
}

std::string array_name(const Primitive& primitive) { return std::string(primitive.name) + "[]"; }

}  // namespace

ClassTable::ClassTable(const Contents& contents, const Mapping& mapping)
    : file_(contents.file), producer_(producer_of(contents)) {
  add_classes(contents, mapping);
  for (Class& type : std::span(classes_).first(dumped_count_)) describe(type, contents);
  order_hierarchy(contents);

  for (const Class& type : classes_) by_name_.push_back(&type);
  std::ranges::sort(by_name_, [](const Class* a, const Class* b) {
    return std::tie(a->name, a->index) < std::tie(b->name, b->index);
  });
  for (const Primitive& primitive : primitives) {
    primitive_arrays_[primitive_index(primitive.type)] = named(array_name(primitive)).front();
  }
  if (declares("java.lang.Object", "shadow$_klass_")) producer_ = Producer::android;  // only ART has it
}

void ClassTable::add(Node node, std::string name) {
  classes_.push_back(
      {node, std::move(name), nullptr, std::nullopt, static_cast<std::uint32_t>(classes_.size())});
  details_.emplace_back();
}

void ClassTable::add_classes(const Contents& contents, const Mapping& mapping) {
  std::uint64_t name_bytes = 0;
  const auto add_once = [&](Id id, Node node) {
    if (indexes_.find(id)) return;
    const Id* name = contents.class_names.find(id);
    indexes_[id] = static_cast<std::uint32_t>(classes_.size());
    const std::string dumped =
        name ? source_name(contents.name(*name), producer_ == Producer::tenure) : "(unnamed class)";
    add(node, mapping.original_of(dumped));
    details_.back().mapped = mapping.find(dumped);
    if (classes_.size() > limits::classes)
      throw FormatError{"the classes pass the limit of a billion in the file that ends", file_.bytes.size()};
    name_bytes += classes_.back().name.size();
    if (name_bytes > limits::class_name_bytes) {
      throw FormatError{"the class names pass the limit of 512 MiB in the file that ends",
                        file_.bytes.size()};
    }
  };
  for (const Id id : contents.dumped_classes) {
    const Node node = contents.objects.find(id);
    if (contents.objects[node].tag == Tag::class_dump) add_once(id, node);
  }
  dumped_count_ = classes_.size();

  std::vector<Id> loaded = contents.class_names.ids();
  std::ranges::sort(loaded);
  for (const Id id : loaded) {
    if (id != 0) add_once(id, graph::no_node);
  }
  for (const Primitive& primitive : primitives) add(graph::no_node, array_name(primitive));
  add(graph::no_node, "java.lang.Class");
  add(graph::no_node, "(unknown class)");
}

void ClassTable::describe(Class& type, const Contents& contents) {
  Cursor cursor(file_, contents.objects[type.node].values);
  const ClassRecord record = read_class(cursor);
  if (indexes_.find(record.super)) type.super = &with_id(record.super);
  type.loader = graph::if_any(contents.objects.find(record.loader));

  ClassDetails& details = details_[type.index];
  details.declared_size = record.instance_size;
  details.implicit_references = {{"<super>", record.super},
                                 {"<loader>", record.loader},
                                 {"<signers>", record.signers},
                                 {"<protection domain>", record.domain}};
  for (const Id constant : record.constants) details.implicit_references.emplace_back("<constant>", constant);
  const MappedFields originals = details.mapped ? details.mapped->fields() : MappedFields();
  const auto name_of = [&](const FieldRecord& field) {
    return originals.original_of(contents.name(field.name), field.type);
  };
  for (const FieldRecord& field : record.statics) {
    details.statics.push_back({name_of(field), field.type, Strength::strong, field.value});
  }
  for (const FieldRecord& field : record.fields) {
    const std::string_view name = name_of(field);
    details.fields.push_back({name, field.type, strength_of(type.name, name), details.own_bytes});
    details.own_bytes += value_size(field.type, file_.id_size);
  }
}

void ClassTable::order_hierarchy(const Contents& contents) {
  std::vector<std::size_t> depths(classes_.size());  // 0 until ordered
  std::vector<const Class*> unordered;
  for (const Class& start : classes_) {
    const auto refuse = [&](const char* fault) {
      return FormatError{"the class " + start.name + fault, contents.objects.offset_of(start.node)};
    };
    const Class* above = &start;
    for (; above && depths[above->index] == 0; above = above->super) {
      if (unordered.size() == classes_.size()) throw refuse(" has a cycle among its superclasses");
      unordered.push_back(above);
    }
    std::size_t depth = above ? depths[above->index] : 0;
    if (depth + unordered.size() > limits::superclasses + 1)
      throw refuse(" passes the limit of 1,000 superclasses");
    for (; !unordered.empty(); unordered.pop_back()) {
      const Class& type = *unordered.back();
      depths[type.index] = ++depth;
      supers_first_.push_back(&type);
      ClassDetails& own = details_[type.index];
      own.all_bytes = own.own_bytes;
      if (!type.super) continue;
      const ClassDetails& inherited = details(*type.super);
      own.all_bytes += inherited.all_bytes;
      own.next_with_fields = inherited.fields.empty() ? inherited.next_with_fields : type.super;
    }
  }
}

std::span<const Class* const> ClassTable::named(std::string_view name) const {
  const auto first =
      std::ranges::partition_point(by_name_, [&](const Class* type) { return type->name < name; });
  return {first,
          std::partition_point(first, by_name_.end(), [&](const Class* type) { return type->name == name; })};
}

bool ClassTable::declares(std::string_view class_name, std::string_view field) const {
  const std::span<const Class* const> types = named(class_name);
  return !types.empty() && field_named(details(*types.front()).fields, field) != nullptr;
}

std::optional<Value> ClassTable::find_value(const Object& object, std::string_view name,
                                            std::string_view declarer) const {
  if (object.tag == Tag::class_dump) {
    const Field* field = field_named(details(of(object)).statics, name);
    return field ? std::optional(Value{field->type, field->offset}) : std::nullopt;
  }
  if (object.tag != Tag::instance) return std::nullopt;
  std::uint64_t values = object.values;
  for (const Class* type = &of(object); type; type = details(*type).next_with_fields) {
    const Field* field = field_named(details(*type).fields, name);
    if (field && (declarer.empty() || type->name == declarer))
      return Value{field->type, values + field->offset};
    values += details(*type).own_bytes;
  }
  return std::nullopt;
}

std::optional<std::int64_t> ClassTable::static_number(std::string_view class_name,
                                                      std::string_view name) const {
  const std::span<const Class* const> types = named(class_name);
  const Field* field = types.empty() ? nullptr : field_named(details(*types.front()).statics, name);
  return field ? number(Value{field->type, field->offset}) : std::nullopt;
}

std::optional<std::int64_t> ClassTable::number(const std::optional<Value>& value) const {
  if (!value) return std::nullopt;
  Cursor cursor(file_, value->offset);
  switch (value->type) {
    case Type::boolean:
      return cursor.u1();
    case Type::char16:
      return cursor.u2();
    case Type::int8:
      return static_cast<std::int8_t>(cursor.u1());
    case Type::int16:
      return static_cast<std::int16_t>(cursor.u2());
    case Type::int32:
      return static_cast<std::int32_t>(cursor.u4());
    case Type::int64:
      return static_cast<std::int64_t>(cursor.u8());
    default:
      return std::nullopt;
  }
}

}  // namespace tenure::hprof
