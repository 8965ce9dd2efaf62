#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <string_view>

#include "gclog/java_8_parser.hpp"
#include "gclog/line_batch.hpp"
#include "gclog/line_splitter.hpp"
#include "gclog/log.hpp"
#include "gclog/run_builder.hpp"

namespace tenure::gclog {

inline constexpr std::size_t max_events = 5'000'000;
inline constexpr std::size_t max_waits = 10'000'000;
inline constexpr std::size_t max_runs = 10'000;
inline constexpr std::size_t max_pause_kinds = 100;
inline constexpr std::size_t max_bytes_between_events = std::size_t{256} << 20;

// Reads the log of Tenure or HotSpot, in pieces that may end anywhere. Both functions throw
// io::InputError, maybe for an earlier piece: a few are parsed at once, and then take turns to join the log.
class Reader {
 public:
  explicit Reader(std::string file_name);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  void read(std::string_view bytes);
  Log finish() &&;

 private:
  static constexpr std::size_t pieces_at_once = 4;

  // Lines with the same fault, which share a warning.
  struct Occurrences {
    std::uint64_t count = 0;
    std::uint64_t first_line = 0;

    void add(std::uint64_t line) {
      if (count++ == 0) first_line = line;
    }
  };

  void add_lines(const LineBatch& batch);
  void add_line(std::string_view line, const LineBatch::Meaning& meaning);
  void handle(const Message& message, std::uint64_t line_number);
  void add(const Event& event, std::uint64_t line_number);
  void check_distance_from_event() const;
  void start_run(const std::optional<Banner>& banner, std::uint64_t line_number);
  void end_run();
  void warn(const Occurrences& lines, std::string_view fault);
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void refuse_more_than(std::size_t limit, std::string_view things) const;

  std::string file_name_;
  LineSplitter lines_;
  std::size_t pieces_ = 0;
  std::array<LineBatch, pieces_at_once> batches_;

  // Only the batch whose turn it is uses these.
  Position position_;
  Java8Parser java_8_;
  bool is_unified_ = false;  // so that what looks like Java 8's format is the program's own text
  std::uint64_t bytes_at_event_ = 0;
  std::size_t events_ = 0;
  std::size_t waits_ = 0;
  RunBuilder run_{1, std::nullopt};
  Log log_;
  Occurrences damaged_;
  Occurrences restarts_;
  bool saw_banner_ = false;

  std::array<std::shared_future<void>, pieces_at_once>
      turns_;  // by batch; last, so they are waited for first
};

}  // namespace tenure::gclog
