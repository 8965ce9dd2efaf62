#include "inspect/path_store.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "options/text.hpp"

namespace tenure::internal {
namespace {

// Of a long path, this many are shown at each end.
constexpr std::size_t shown_lines = 20;

const char* verdict_on(Reachability reachability) {
  constexpr std::array verdicts{" is unreachable.\n", " is strongly reachable:\n",
                                " is kept by cleanup that is pending:\n", " is only softly reachable:\n",
                                " is only weakly reachable:\n"};
  return verdicts[static_cast<std::size_t>(reachability)];
}

}  // namespace

LineId PathStore::add(Line line) {
  const LineId id{lines_.size() + 1};
  line.text_begin = lines_.empty() ? 0 : lines_.back().text_end;
  line.text_end = text.size();
  line.end_of_head = id;
  if (line.previous != LineId::none) {
    const Line& previous = (*this)[line.previous];
    line.depth = previous.depth + 1;
    line.follows_owned_root |= previous.follows_owned_root;
    if (line.depth >= shown_lines) line.end_of_head = previous.end_of_head;
  }
  lines_.push_back(line);
  return id;
}

Path PathStore::read(StoredPath path) const {
  const Line* line = &(*this)[path.last];
  const bool has_owned_root = line->follows_owned_root;
  std::vector<std::string> lines;
  for (;; line = &(*this)[line->previous]) {
    if (lines.size() == shown_lines && line->depth > shown_lines) {
      lines.push_back("... " + std::to_string(line->depth + 1 - shown_lines) + " more steps ...");
      line = &(*this)[line->end_of_head];
    }
    lines.push_back(escape(text.view().substr(line->text_begin, line->text_end - line->text_begin)));
    if (line->previous == LineId::none) break;
  }
  std::ranges::reverse(lines);
  return {path.reachability, std::move(lines), line->root_slot, line->root_form, has_owned_root};
}

void PathStore::reset() {
  text.reset();
  lines_.reset();
}

std::string Path::format(os::GlobalSymbols& symbols) const {
  std::string text = lines.back() + verdict_on(reachability);
  if (reachability == Reachability::none) return text;

  const std::optional<std::string> global = root_slot != 0 ? symbols.name_of(root_slot) : std::nullopt;
  text +=
      "  " + (global ? "the global " + (name_of(root_form) + (' ' + escape(*global))) : lines.front()) + '\n';
  for (const std::string& line : std::span(lines).subspan(1)) text += "  -> " + line + '\n';

  // The search for owners misses memory that is further away, such as the nodes of a std::map.
  const bool may_be_owned = root_slot != 0 && !global && reachability == Reachability::strong;
  if (has_owned_root || may_be_owned) {
    text += has_owned_root ? "A Root in memory that a managed object owns is still a root, so"
                           : "If a managed object owns that memory, the Root is still a root, and";
    text +=
        " a cycle through it never dies,\n"
        "unless the member is a standard container that TENURE_FIELDS lists.\n"
        "List it, or write Vector<Field<T>> for std::vector<Root<T>>, and Function for "
        "std::function.\n";
  }
  return text;
}

}  // namespace tenure::internal
