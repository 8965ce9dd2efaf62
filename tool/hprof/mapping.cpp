#include "hprof/mapping.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "hprof/format.hpp"
#include "hprof/text_file.hpp"
#include "io/input_error.hpp"
#include "io/text.hpp"

namespace tenure::hprof {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// "ORIGINAL -> NAME"
struct Renaming {
  std::string_view original;
  std::string_view name;
};

std::optional<Renaming> renaming_in(std::string_view line) {
  const std::size_t arrow = line.find("->");
  if (line.starts_with('#') || arrow == nowhere) return std::nullopt;
  const Renaming renaming{trimmed(line.substr(0, arrow)), trimmed(line.substr(arrow + 2))};
  return renaming.original.empty() || renaming.name.empty() ? std::nullopt : std::optional(renaming);
}

// "FIRST:LAST", or "FIRST" alone.
struct LineRange {
  std::int32_t first = 0;
  std::int32_t last = 0;
};

std::optional<LineRange> range_starting(std::string_view text) {
  LineRange range;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, range.first);
  if (error != std::errc() || range.first < 0) return std::nullopt;
  range.last = range.first;
  if (rest != end && *rest == ':') std::from_chars(rest + 1, end, range.last);
  return range;
}

// R8 puts the class in front of a member that it has moved or inlined from another.
struct MemberName {
  explicit MemberName(std::string_view declaration) {
    declaration = declaration.substr(0, declaration.find('('));
    name = declaration.substr(declaration.rfind(' ') + 1);
    if (const std::size_t dot = name.rfind('.'); dot != nowhere) {
      class_name = name.substr(0, dot);
      name.remove_prefix(dot + 1);
    }
  }

  std::string_view class_name;
  std::string_view name;
};

Type type_declared_by(std::string_view field) {
  const auto* primitive = std::ranges::find(primitives, field.substr(0, field.find(' ')), &Primitive::name);
  return primitive == primitives.end() ? Type::object : primitive->type;
}

// After the parameters come the lines of the source, unless they are those of the compiled code.
std::int32_t source_line(std::string_view method, LineRange compiled, std::int32_t line) {
  const std::size_t colon = method.find("):");
  const auto source = colon == nowhere ? std::nullopt : range_starting(method.substr(colon + 2));
  if (!source) return line;
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(std::int64_t{source->first} + line - compiled.first, source->last));
}

// Obfuscators give every class the same source file. R8 notes the true one in a comment.
std::string source_file(std::string_view class_name, std::string_view lines) {
  constexpr std::string_view key = R"("fileName":")";
  if (const std::size_t start = lines.find(key); start != nowhere) {
    lines.remove_prefix(start + key.size());
    return std::string(lines.substr(0, lines.find('"')));
  }
  class_name.remove_prefix(class_name.rfind('.') + 1);
  return std::string(class_name.substr(0, class_name.find('$'))) + ".java";
}

}  // namespace

std::string_view MappedFields::original_of(std::string_view name, Type type) const {
  const auto entry = originals_.find({name, type});
  return entry == originals_.end() ? name : entry->second;
}

MappedFields MappedClass::fields() const {
  MappedFields fields;
  for (std::string_view rest = members; !rest.empty();) {
    const std::optional<Renaming> field = renaming_in(take_line(rest));
    if (!field || field->original.find('(') != nowhere) continue;
    const std::string_view name = MemberName(field->original).name;
    const auto entry =
        fields.originals_.try_emplace({field->name, type_declared_by(field->original)}, name).first;
    if (entry->second != name) entry->second = field->name;
  }
  return fields;
}

CodePlace MappedClass::original_of(const CodePlace& place) const {
  std::set<std::string_view> overloads;
  for (std::string_view rest = members; !rest.empty();) {
    const std::optional<Renaming> method = renaming_in(take_line(rest));
    if (!method || method->name != place.method || method->original.find('(') == nowhere) continue;
    const MemberName member(method->original);
    const std::optional<LineRange> compiled = range_starting(method->original);
    if (compiled && compiled->first <= place.line && place.line <= compiled->last) {
      const bool is_own = member.class_name.empty();
      const std::string_view owner = is_own ? original : member.class_name;
      return {std::string(owner), std::string(member.name), source_file(owner, is_own ? members : ""),
              source_line(method->original, *compiled, place.line)};
    }
    if (member.class_name.empty()) overloads.insert(member.name);
  }
  return {std::string(original), overloads.empty() ? place.method : fmt::to_string(fmt::join(overloads, "|")),
          source_file(original, members), place.line};
}

Mapping::Mapping(const std::string& path) : text_(std::make_unique<std::string>(read_text_file(path))) {
  MappedClass* current = nullptr;
  std::string_view rest = *text_;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    std::optional<Renaming> renaming = renaming_in(line);
    if (renaming && renaming->name.ends_with(':')) {
      renaming->name.remove_suffix(1);
      current = &(classes_[trimmed(renaming->name)] = {renaming->original, rest.substr(0, 0)});
    } else if (line.empty() || line.starts_with('#') ||
               (current && renaming && renaming->original.find(' ') != nowhere)) {
      if (current) current->members = {current->members.data(), rest.data()};
    } else {
      throw io::InputError(fmt::format("{}:{}: not a line of a ProGuard or R8 mapping: {}", path, number,
                                       io::printable(line.substr(0, 100))));
    }
  }
}

const MappedClass* Mapping::find(std::string_view class_name) const {
  const auto entry = classes_.find(class_name);
  return entry == classes_.end() ? nullptr : &entry->second;
}

std::string Mapping::original_of(std::string_view class_name) const {
  if (const MappedClass* mapped = find(class_name)) return std::string(mapped->original);
  const std::size_t end = std::min({class_name.find('['), class_name.find("$$Lambda"), class_name.size()});
  const MappedClass* base = find(class_name.substr(0, end));
  return base ? std::string(base->original).append(class_name.substr(end)) : std::string(class_name);
}

}  // namespace tenure::hprof
