#include "hprof/dump.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "graph/store.hpp"
#include "hprof/class_table.hpp"
#include "hprof/contents.hpp"
#include "hprof/encoding.hpp"
#include "hprof/instance_index.hpp"
#include "hprof/object_sizes.hpp"
#include "hprof/references.hpp"
#include "hprof/root_set.hpp"
#include "hprof/strings.hpp"
#include "io/input_error.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"

namespace tenure::hprof {

struct Source {
  std::string name;
  std::unique_ptr<io::InputFile> file;  // if the bytes are a file's
  std::span<const std::uint8_t> bytes;
  unsigned number;
  Mapping mapping{};
  std::filesystem::path index_folder{};
};

namespace {

Source source_in(const std::filesystem::path& path, unsigned number, Mapping mapping,
                 const std::filesystem::path& index_folder) {
  auto file = std::make_unique<io::InputFile>(path, file_magic);
  const std::span<const std::uint8_t> bytes = file->bytes();
  return {path.string(), std::move(file), bytes, number, std::move(mapping), index_folder};
}

// An index goes by all the dump's bytes, so it is never stale, and serves a copy of the dump too. The mapping
// decides which frames are the application's, and so which chains are best.
graph::Store store_for(const Source& source) {
  constexpr std::uint64_t worth_an_index = 32 << 20;
  if (source.index_folder.empty() || source.bytes.size() < worth_an_index) return {};
  return {source.index_folder, [&source] {
            return fmt::format("{} {} {} {}", source.bytes.size(), graph::digest_of(source.file->text()),
                               source.number, graph::digest_of(source.mapping.text()));
          }};
}

}  // namespace

// Each part is built from those before it.
struct Dump::Parts {
  explicit Parts(Source from) : source(std::move(from)) {
    if (roots.assumes_classes()) {
      contents.warnings.emplace_back("roots are missing from the dump, so every class is taken to be one");
    }
    const auto is_mapped = [&](const Class& type) { return classes.details(type).mapped != nullptr; };
    if (source.mapping.is_given() && std::ranges::none_of(classes.all(), is_mapped))
      contents.warnings.emplace_back("the mapping file names none of the dump's classes");
  }

  static std::unique_ptr<const Parts> read(Source source) {
    const std::string name = source.name;
    try {
      return std::make_unique<Parts>(std::move(source));
    } catch (const FormatError& error) {
      throw io::InputError(
          fmt::format("{}: {} at offset {}", name, io::printable(error.cause), error.offset));
    }
  }

  [[nodiscard]] Datum datum_of(Value value) const {
    Cursor cursor(contents.file, value.offset);
    switch (value.type) {
      case Type::object: {
        const Node node = contents.objects.find(cursor.id());
        return node == graph::no_node ? Datum() : Datum(node);
      }
      case Type::boolean:
        return cursor.u1() != 0;
      case Type::char16:
        return from_utf16(cursor.text(2), /*is_big_endian=*/true);
      case Type::float32:  // by way of its shortest decimal, so that 0.1f stays 0.1
        return std::stod(fmt::format("{}", std::bit_cast<float>(cursor.u4())));
      case Type::float64:
        return std::bit_cast<double>(cursor.u8());
      default:
        return classes.number(value).value_or(0);
    }
  }

  Source source;
  mutable graph::Store store = store_for(source);
  Contents contents =
      read_contents(source.bytes, source.file&& source.file->is_cut_short(), source.number, store);
  ClassTable classes{contents, source.mapping};
  InstanceIndex instances{contents.objects, classes, store};
  RootSet roots{contents, classes, instances};
  References references{contents, classes, instances.kinds(), roots.all(), store};
  ObjectSizes sizes{contents, classes, instances};
};

Dump::Dump(std::unique_ptr<const Parts> parts)
    : parts_(std::move(parts)), kinds_(parts_->instances.kinds()), classes_(parts_->classes.all()) {}

Dump::Dump(const std::filesystem::path& file, unsigned number, Mapping mapping,
           const std::filesystem::path& index_folder)
    : Dump(Parts::read(source_in(file, number, std::move(mapping), index_folder))) {}

Dump::Dump(std::span<const std::uint8_t> bytes, unsigned number)
    : Dump(Parts::read({"the dump", nullptr, bytes, number})) {}

Dump::Dump(Dump&&) noexcept = default;
Dump::~Dump() = default;

Producer Dump::producer() const { return parts_->classes.producer(); }
std::span<const std::string> Dump::warnings() const { return parts_->contents.warnings; }
bool Dump::is_partial() const { return parts_->contents.is_partial; }
graph::Store& Dump::store() const { return parts_->store; }

const graph::Graph& Dump::graph() const { return parts_->references.graph(); }
const graph::Bits& Dump::bookkeeping_edges() const { return parts_->references.bookkeeping_edges(); }
std::span<const Root> Dump::roots() const { return parts_->roots.all(); }
Link Dump::link(Node from, Node to) const { return parts_->references.link(from, to); }

std::span<const Class> Dump::classes() const { return parts_->classes.dumped(); }
std::size_t Dump::class_count() const { return parts_->classes.all().size(); }

std::vector<const Class*> Dump::classes_named(std::string_view name) const {
  std::vector<const Class*> dumped;
  for (const Class* type : parts_->classes.named(name)) {
    if (type->node != graph::no_node) dumped.push_back(type);
  }
  return dumped;
}

std::vector<Node> Dump::instances_of(std::string_view class_name) const {
  return parts_->instances.instances_of(class_name);
}

bool Dump::is_a(Node node, std::string_view class_name) const {
  if (shape_of(node) == Shape::class_object) return false;
  const Class* type = &class_of(node);
  while (type && type->name != class_name) type = type->super;
  return type != nullptr;
}

std::optional<Node> Dump::find(std::uint64_t id) const {
  return graph::if_any(parts_->contents.objects.find(id));
}
std::uint64_t Dump::id_of(Node node) const { return parts_->contents.objects[node].id; }
void Dump::prefetch_fields(Node later, Node sooner) const {
  parts_->contents.objects.prefetch_offset(later);
  parts_->contents.objects.prefetch_record(sooner);
}
std::uint64_t Dump::size_of(Node node) const { return parts_->sizes.of(node); }

std::optional<Node> Dump::object_field(Node node, std::string_view name, std::string_view declarer) const {
  const std::optional<Value> value =
      parts_->classes.find_value(parts_->contents.objects[node], name, declarer);
  if (!value || value->type != Type::object) return std::nullopt;
  return find(Cursor(parts_->contents.file, value->offset).id());
}

std::optional<std::int64_t> Dump::number_field(Node node, std::string_view name,
                                               std::string_view declarer) const {
  return parts_->classes.number(parts_->classes.find_value(parts_->contents.objects[node], name, declarer));
}

bool Dump::has_field(Node node, std::string_view name, std::string_view declarer) const {
  return parts_->classes.find_value(parts_->contents.objects[node], name, declarer).has_value();
}

bool Dump::is_null(Node node, std::string_view name, std::string_view declarer) const {
  const std::optional<Value> value =
      parts_->classes.find_value(parts_->contents.objects[node], name, declarer);
  return value && value->type == Type::object && Cursor(parts_->contents.file, value->offset).id() == 0;
}

std::vector<FieldDatum> Dump::fields_of(Node node) const {
  std::vector<FieldDatum> fields;
  parts_->classes.for_each_value(
      parts_->contents.objects[node], class_of(node),
      [&](const Field& field, const Class& declarer, Value value) {
        fields.push_back({from_modified_utf8(field.name), &declarer, parts_->datum_of(value)});
      });
  return fields;
}

std::uint64_t Dump::length_of(Node array) const {
  const Object object = parts_->contents.objects[array];
  return object.tag == Tag::instance ? 0 : object.length;
}

std::optional<Node> Dump::element(Node array, std::uint64_t index) const {
  const File& file = parts_->contents.file;
  const Object object = parts_->contents.objects[array];
  if (object.tag != Tag::object_array || index >= object.length) return std::nullopt;
  return find(Cursor(file, object.values + (index * file.id_size)).id());
}

Datum Dump::datum_at(Node array, std::uint64_t index) const {
  const Object object = parts_->contents.objects[array];
  if ((object.tag != Tag::object_array && object.tag != Tag::primitive_array) || index >= object.length)
    return {};
  return parts_->datum_of(
      {object.element, object.values + (index * value_size(object.element, parts_->contents.file.id_size))});
}

std::optional<std::string> Dump::text_of(Node node, std::size_t limit) const {
  return read_text(parts_->contents, parts_->classes, node, limit);
}

std::vector<std::string> Dump::stack_of(Node thread, std::size_t most) const {
  return parts_->roots.stack_of(thread, most);
}

}  // namespace tenure::hprof
