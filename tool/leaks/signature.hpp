// The name by which a suspect is recognised in another run, and lists of such names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenure::leaks {

// "accumulation java.util.HashMap in static app.Cache.entries". It is printable, and has no address, index or
// line number.
std::string signature_of(std::string_view rule, std::string_view subject, std::string_view reference);

// A file with a signature on each line. `*` stands for any text, and `#` starts a comment.
class KnownSuspects {
 public:
  // Throws io::InputError.
  explicit KnownSuspects(const std::string& path);

  bool match(const std::string& signature);
  // Those that have matched nothing so far.
  [[nodiscard]] std::vector<std::string> unused_lines() const;

 private:
  struct Line {
    std::string text;
    std::string pattern;
    bool is_used = false;
  };

  std::vector<Line> lines_;
};

}  // namespace tenure::leaks
