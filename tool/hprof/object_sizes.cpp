#include "hprof/object_sizes.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace tenure::hprof {
namespace {

std::uint64_t round_up(std::uint64_t size, std::uint64_t power_of_two) {
  return (size + power_of_two - 1) & ~(power_of_two - 1);
}

// HotSpot publishes its layout in the constants of Unsafe, from JDK 7 on.
std::optional<Layout> published_layout(const ClassTable& classes) {
  for (const std::string_view unsafe : {"jdk.internal.misc.Unsafe", "sun.misc.Unsafe"}) {
    const std::int64_t reference = classes.static_number(unsafe, "ARRAY_OBJECT_INDEX_SCALE").value_or(0);
    const std::int64_t base = classes.static_number(unsafe, "ARRAY_INT_BASE_OFFSET").value_or(0);
    if ((reference != 4 && reference != 8) || base < 12 || base > 24) continue;
    return Layout{.header = static_cast<std::uint64_t>(std::min<std::int64_t>(base - 4, 16)),
                  .reference = static_cast<std::uint64_t>(reference),
                  .array_header = static_cast<std::uint64_t>(base)};
  }
  return std::nullopt;
}

// References are narrow if some object starts where an array of wide ones would still go on.
bool has_narrow_references(const ObjectIndex& objects) {
  for (Node node = 0; node + 1 < objects.size(); ++node) {
    const Object array = objects[node];
    if (array.tag == Tag::object_array && objects[node + 1].id - array.id < 24 + (8 * Id{array.length}))
      return true;
  }
  return false;
}

// A few ids can share a factor by chance, and those of a real heap cannot.
std::uint64_t alignment_of(const ObjectIndex& objects) {
  constexpr Node enough = 1000;
  constexpr Id greatest = 256;  // that -XX:ObjectAlignmentInBytes accepts
  if (objects.size() < enough) return 8;
  Id bits = greatest;
  for (Node node = 0; node < objects.size() && bits % 16 == 0; ++node) bits |= objects[node].id;
  return std::max<Id>(8, Id{1} << std::countr_zero(bits));
}

Layout layout_of(const Contents& contents, const ClassTable& classes) {
  if (classes.producer() == Producer::tenure) return {.header = 8, .reference = 8, .array_header = 16};
  if (classes.producer() == Producer::android) {
    const bool is_art = classes.declares("java.lang.Object", "shadow$_klass_");
    return {.header = 8, .reference = 4, .array_header = 12, .has_inline_strings = is_art};
  }
  Layout layout{.header = 8, .reference = 4, .array_header = 12};
  if (const std::optional<Layout> published = published_layout(classes)) {
    layout = *published;
  } else if (contents.file.id_size == 8) {
    layout = has_narrow_references(contents.objects)
                 ? Layout{.header = 12, .reference = 4, .array_header = 16}
                 : Layout{.header = 16, .reference = 8, .array_header = 24};
  }
  layout.alignment = alignment_of(contents.objects);
  layout.pads_superclasses = !classes.declares("java.lang.Class", "classData");  // new in JDK 15
  return layout;
}

// Where the fields end, if they start at `start`. Smaller fields fill the gap before the first wide one.
std::uint64_t end_of_fields(const std::vector<Field>& fields, std::uint64_t start, const Layout& layout) {
  std::uint64_t wide = 0;
  std::uint64_t narrow = 0;
  for (const Field& field : fields) {
    const std::uint64_t size = value_size(field.type, layout.reference);
    (size == 8 ? wide : narrow) += size;
  }
  if (!layout.pads_superclasses) return start + wide + narrow;
  const std::uint64_t gap = wide > 0 ? round_up(start, 8) - start : 0;
  return round_up(start + wide + std::max(narrow, gap), layout.reference);
}

}  // namespace

ObjectSizes::ObjectSizes(const Contents& contents, const ClassTable& classes, const InstanceIndex& instances)
    : contents_(contents),
      classes_(classes),
      instances_(instances),
      layout_(layout_of(contents, classes)),
      instance_sizes_(classes.all().size()),
      class_object_sizes_(classes.all().size()) {
  size_instances();
  size_class_objects();
}

void ObjectSizes::size_instances() {
  std::vector<std::uint64_t> ends(classes_.all().size());
  for (const Class* type : classes_.supers_first()) {
    const ClassDetails& details = classes_.details(*type);
    ends[type->index] =
        end_of_fields(details.fields, type->super ? ends[type->super->index] : layout_.header, layout_);
    const bool is_stated = classes_.producer() == Producer::android && details.declared_size != 0;
    const std::uint64_t size =
        round_up(is_stated ? details.declared_size : ends[type->index], layout_.alignment);
    // Tenure states 0 for the stand-ins that only its dumps have.
    instance_sizes_[type->index] = classes_.producer() == Producer::tenure ? details.declared_size : size;
  }
}

// Tenure's classes are not in its heap, and Android dumps the space for statics as an array of its own.
void ObjectSizes::size_class_objects() {
  if (classes_.producer() == Producer::tenure) return;
  const std::uint64_t bare_size = instance_sizes_[classes_.named("java.lang.Class").front()->index];
  for (const Class& type : classes_.dumped()) {
    std::uint64_t size = bare_size;
    for (const Field& field : classes_.details(type).statics) {
      const bool is_stored = classes_.producer() == Producer::jvm && !field.name.starts_with('<');
      if (is_stored) size += value_size(field.type, layout_.reference);
    }
    class_object_sizes_[type.index] = round_up(size, layout_.alignment);
  }
}

// The made-up array's id is the address of the characters.
bool ObjectSizes::is_inside_string(Node node, const Object& array) const {
  if (!layout_.has_inline_strings || node == 0 || array.element == Type::object) return false;
  const Object before = contents_.objects[node - 1];
  if (before.tag != Tag::instance || classes_.of(before).name != "java.lang.String") return false;
  return array.id - before.id <= instance_sizes_[classes_.of(before).index];
}

std::uint64_t ObjectSizes::of(Node node) const {
  if (const auto& listed = contents_.true_sizes; !listed.empty()) {
    const Id id = contents_.objects[node].id;
    const auto entry = std::ranges::lower_bound(listed, std::pair(id, std::uint64_t{0}));
    if (entry != listed.end() && entry->first == id) return entry->second;
  }
  contents_.objects.prefetch_ahead_of(node);  // objects are mostly sized in a walk over all the nodes
  const Kind kind = instances_.kinds()[node];
  if (kind.shape() == Shape::instance) return instance_sizes_[kind.class_index()];
  if (kind.shape() == Shape::class_object) return class_object_sizes_[kind.class_index()];
  const Object object = contents_.objects[node];
  const std::uint64_t element = value_size(object.element, layout_.reference);
  const std::uint64_t header = is_inside_string(node, object) ? 0 : round_up(layout_.array_header, element);
  return round_up(header + (object.length * element), layout_.alignment);
}

}  // namespace tenure::hprof
