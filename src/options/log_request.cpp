#include "options/log_request.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "options/text.hpp"

namespace tenure::internal {
namespace {

using DecoratorNames = std::array<std::string_view, log_decorator_count>;
constexpr DecoratorNames decorator_names = {"time",         "utctime",   "uptime",      "timemillis",
                                            "uptimemillis", "timenanos", "uptimenanos", "hostname",
                                            "pid",          "tid",       "level",       "tags"};
constexpr DecoratorNames decorator_abbreviations = {"t",  "utc", "u", "tm", "um", "tn",
                                                    "un", "hn",  "p", "ti", "l",  "tg"};
// HotSpot's, as they appear beside `gc` in command lines. No line has them, so they select nothing.
constexpr auto unused_tags = std::to_array<std::string_view>(
    {"safepoint",  "cpu",      "task", "region",    "humongous",   "metaspace",   "stats",  "cset",
     "remset",     "refine",   "ihop", "exit",      "stringdedup", "stringtable", "tlab",   "plab",
     "alloc",      "liveness", "mmu",  "reloc",     "nmethod",     "load",        "unload", "class",
     "classhisto", "jni",      "os",   "container", "pagesize",    "thread"});
constexpr std::size_t most_old_files = 1000;

using Tags = std::bitset<log_tag_names.size()>;

std::size_t index_of(std::string_view name, std::span<const std::string_view> names, const char* kind) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());

  std::string message = std::string("unknown ") + kind + " " + in_quotes(name);
  const char* separator = " (known: ";
  for (const std::string_view known : names) {
    message.append(separator).append(known);
    separator = ", ";
  }
  throw std::invalid_argument(message + ")" + suggest(name, names));
}

// tag[+tag...][*][=level], or all[=level]. Without the star, a topic must have exactly these tags.
void apply_selector(std::string_view selector, LogRequest& request) {
  const std::size_t equals = selector.find('=');
  const auto level =
      equals == std::string_view::npos
          ? LogLevel::info
          : static_cast<LogLevel>(index_of(selector.substr(equals + 1), log_level_names, "level"));
  std::string_view tag_list = selector.substr(0, equals);
  if (tag_list == "all") tag_list = "gc*";
  const bool allows_more_tags = tag_list.ends_with('*');
  if (allows_more_tags) tag_list.remove_suffix(1);

  Tags wanted;
  for (const std::string_view tag : split(tag_list, "+")) {
    if (std::ranges::count(unused_tags, tag) != 0) return;
    wanted.set(index_of(tag, log_tag_names, "tag"));
  }

  bool selects_any = false;
  for (std::size_t topic = 0; topic < request.levels.size(); ++topic) {
    const Tags tags = Tags().set(static_cast<std::size_t>(LogTopic::gc)).set(topic);
    if ((allows_more_tags ? tags & wanted : tags) != wanted) continue;
    request.levels[topic] = level;
    selects_any = true;
  }
  if (!selects_any) {
    throw std::invalid_argument("no line has the tags " + in_quotes(tag_list) +
                                "; select gc, gc*, or gc and one more tag, as in gc+heap");
  }
}

LogDestination parse_destination(std::string_view text) {
  if (text.empty() || text == "stdout") return {LogDestination::Kind::standard_output, ""};
  if (text == "stderr") return {LogDestination::Kind::standard_error, ""};

  // "file=" is optional, so a slip in it would otherwise name a file.
  const std::size_t equals = text.find('=');
  if (equals < text.find('"')) {
    index_of(text.substr(0, equals), std::to_array<std::string_view>({"file"}), "output type");
    text.remove_prefix(equals + 1);
  }
  std::string path(text);
  std::erase(path, '"');
  if (path.empty()) throw std::invalid_argument("the file name is empty");
  return {LogDestination::Kind::file, path};
}

LogDecorators parse_decorators(std::string_view text) {
  LogDecorators decorators;
  if (text == "none") return decorators;
  for (const std::string_view name : split(text.empty() ? "uptime,level,tags" : text, ",")) {
    const bool is_abbreviated = std::ranges::count(decorator_abbreviations, name) != 0;
    decorators.set(index_of(name, is_abbreviated ? decorator_abbreviations : decorator_names, "decorator"));
  }
  return decorators;
}

LogRotation parse_rotation(std::string_view text) {
  constexpr auto names = std::to_array<std::string_view>({"filecount", "filesize"});
  LogRotation rotation;
  if (text.empty()) return rotation;
  for (const std::string_view option : split(text, ",")) {
    const std::string_view name = option.substr(0, option.find('='));
    std::size_t& value = index_of(name, names, "file option") == 0 ? rotation.file_count : rotation.file_size;
    const auto number = parse_size(option.substr(std::min(name.size() + 1, option.size())));
    if (!number) throw std::invalid_argument(std::string(name) + " must be " + std::string(size_syntax));
    value = *number;
  }
  if (rotation.file_count > most_old_files) {
    throw std::invalid_argument("filecount must be at most " + std::to_string(most_old_files));
  }
  return rotation;
}

LogRequest parse_parts(std::string_view text) {
  LogRequest request;
  request.disables_all = text == "disable";
  if (request.disables_all) return request;

  std::vector<std::string_view> parts = split(text, ":");
  if (parts.size() > 4)
    throw std::invalid_argument("too many colons; put a file name that has one in quotes");
  parts.resize(4);
  const std::string selectors = in_lower_case(parts[0].empty() ? "all" : parts[0]);
  for (const std::string_view selector : split(selectors, ",")) apply_selector(selector, request);
  request.destination = parse_destination(parts[1]);
  request.decorators = parse_decorators(in_lower_case(parts[2]));
  request.rotation = parse_rotation(parts[3]);
  if (!parts[3].empty() && request.destination.kind != LogDestination::Kind::file) {
    throw std::invalid_argument("only a file takes " + in_quotes(parts[3]));
  }
  return request;
}

}  // namespace

LogRequest parse_log_request(std::string_view text) {
  try {
    return parse_parts(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("Invalid -Xlog option '-Xlog:" + escape(text) + "': " + error.what());
  }
}

}  // namespace tenure::internal
