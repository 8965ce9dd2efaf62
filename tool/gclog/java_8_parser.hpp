// The format of Java 8 and earlier. A pause is an outermost bracket, which ends with its length:
//
//   0.109: [GC (Allocation Failure) 0.109: [ParNew: 16384K->16384K(18432K), 0.0000099 secs]0.109: [CMS
//   0.109: [CMS-concurrent-mark: 0.000/0.008 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]
//    (concurrent mode failure): 22351K->22351K(28672K), 0.0046087 secs] 38735K->22351K(47104K), 0.00466 secs]
//
// Options and concurrent threads put text and line ends anywhere inside it, so only the nesting is relied on.
// The sizes directly inside it are the whole heap's, though G1 may give them on a later line. These logs do
// not number their collections, so the parser does, as -Xlog would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gclog/event.hpp"

namespace tenure::gclog {

class Java8Parser {
 public:
  // Is given each message, with the line on which it starts.
  using Listener = std::function<void(const Message&, std::uint64_t line_number)>;

  explicit Java8Parser(Listener listener) : listener_(std::move(listener)) {}

  // Whether this is the line that -Xloggc writes before any collection.
  static bool is_header(std::string_view line);

  void read(std::string_view line, std::uint64_t line_number);
  // Reports what is held back, since no more of it will come.
  void flush();

 private:
  // The latest pause, or Shenandoah's concurrent cleanup.
  struct Record {
    Event event;
    std::uint64_t line_number = 0;
    std::string name;  // as -Xlog has it; empty until a generation's name or the sizes show it
    std::string remarks;
    bool has_parts = false;
    std::size_t depth_of_sizes = 1;
  };

  void read_header(std::string_view line);
  void open_bracket(std::string_view front, std::string_view rest);
  void start_record(std::string_view front, std::string_view rest);
  void read_part(std::string_view rest);
  void read_text(std::string_view text);
  void close_record(std::string_view text);
  void report_record();
  std::uint32_t number(const Record& record);
  void report_end_of_cycle(const Stamp& stamp);

  Listener listener_;
  std::uint64_t line_number_ = 0;
  Record record_;
  bool holds_record_ = false;
  std::size_t depth_ = 0;  // of brackets, while the record is open
  std::string_view collector_;
  bool continues_a_file_ = false;
  std::uint32_t next_id_ = 0;
  std::uint32_t cycle_id_ = 0;
  bool awaits_remark_ = false;
};

}  // namespace tenure::gclog
