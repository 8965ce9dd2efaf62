#include "hprof/contents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graph/parallel.hpp"
#include "hprof/limits.hpp"
#include "io/progress.hpp"

namespace tenure::hprof {
namespace {

class ContentsReader {
 public:
  ContentsReader(std::span<const std::uint8_t> bytes, unsigned number) : wanted_(number) {
    contents_.file.bytes = bytes;
  }

  Contents read(bool is_cut_short, graph::Store& store) && {
    if (file_size() > limits::file_size)
      throw FormatError{"the file passes the limit of 1 TiB", limits::file_size};
    try {
      for (std::uint64_t offset = read_header(0); offset < file_size();) offset = read_record(offset);
    } catch (const OutOfBytes&) {
      is_cut_short = true;
    }
    check_that_heap_was_found(is_cut_short);
    contents_.is_partial = is_wanted() && is_dump_open_;
    if (contents_.is_partial) {
      contents_.warnings.push_back(
          fmt::format("the dump is cut short at offset {}, so the results are partial", file_size()));
    } else if (is_cut_short) {
      contents_.warnings.emplace_back("the file is cut short, but only after the end of this dump");
    }
    if (dump_count_ > 1) {
      contents_.warnings.push_back(
          fmt::format("the file holds {} dumps; this is number {}", dump_count_, wanted_));
    }
    const std::uint64_t repeats = contents_.objects.fill(contents_.file, store, [&] { place_objects(); });
    if (repeats > 0) {
      contents_.warnings.push_back(
          fmt::format("{} record(s) repeat an object's id and were ignored", repeats));
    }
    std::ranges::sort(contents_.true_sizes);
    return std::move(contents_);
  }

 private:
  struct Extent {
    std::uint64_t begin;
    std::uint64_t end;
  };

  [[nodiscard]] std::uint64_t file_size() const { return contents_.file.bytes.size(); }
  [[nodiscard]] bool is_wanted() const { return dump_count_ == wanted_; }
  [[nodiscard]] bool has_header_at(std::uint64_t offset) const {
    Cursor cursor(contents_.file, offset);
    return cursor.remaining() >= file_magic.size() && cursor.text(file_magic.size()) == file_magic;
  }

  std::uint64_t read_header(std::uint64_t offset) {
    if (file_size() == 0) throw FormatError{"the file is empty", 0};
    if (!has_header_at(offset))
      throw FormatError{"not an HPROF heap dump: no \"JAVA PROFILE\" header", offset};
    Cursor cursor(contents_.file, offset + file_magic.size());
    const std::uint8_t version = cursor.u1();
    if (version < '1' || version > '3' || cursor.u1() != 0) {
      throw FormatError{"the HPROF version is not 1.0.1, 1.0.2 or 1.0.3", offset};
    }
    const std::uint32_t id_size = cursor.u4();
    if (id_size != 4 && id_size != 8) {
      throw FormatError{fmt::format("the id size is {}, not 4 or 8", id_size), cursor.offset() - 4};
    }
    if (offset != 0 && id_size != contents_.file.id_size) {
      throw FormatError{"a second header changes the id size", offset};
    }
    contents_.file.id_size = id_size;
    if (dump_count_ < wanted_) contents_.is_android = version == '3';
    cursor.skip(8);  // the time
    return cursor.offset();
  }

  // Returns the offset of the next record.
  std::uint64_t read_record(std::uint64_t offset) {
    if (has_header_at(offset)) return read_header(offset);  // files joined end to end
    Cursor cursor(contents_.file, offset);
    const auto tag = static_cast<RecordTag>(cursor.u1());
    cursor.skip(4);  // the time
    const std::uint64_t length = cursor.u4();
    if (tag == RecordTag::heap || tag == RecordTag::heap_segment) return read_heap(tag, cursor, length);
    if (tag == RecordTag::heap_end) is_dump_open_ = false;

    const std::uint64_t begin = cursor.offset();
    cursor.skip(length);
    try {
      Cursor body({contents_.file.bytes.first(cursor.offset()), cursor.id_size()}, begin);
      read_table_entry(tag, body);
    } catch (const OutOfBytes&) {
      throw FormatError{fmt::format("a record of {} bytes is too short for what it declares", length),
                        offset};
    }
    return cursor.offset();
  }

  // What follows the wanted dump may reuse its ids, and must not replace what they meant.
  template <class Value>
  void define(IdMap<Value>& table, Id id, const Value& value) const {
    if (dump_count_ < wanted_ || !table.find(id)) table[id] = value;
  }

  void read_table_entry(RecordTag tag, Cursor& body) {
    if (tag == RecordTag::string) {
      const Id id = body.id();
      define(contents_.strings, id, body.text(body.remaining()));
    } else if (tag == RecordTag::load_class) {
      const std::uint32_t serial = body.u4();
      const Id id = body.id();
      body.skip(4);  // the trace
      define(contents_.classes_by_serial, serial, id);
      define(contents_.class_names, id, body.id());
    } else if (tag == RecordTag::frame) {
      const Id id = body.id();
      const Id method = body.id();
      body.skip(body.id_size());  // the signature
      define(contents_.frames, id, {method, body.id(), body.u4(), static_cast<std::int32_t>(body.u4())});
    } else if (tag == RecordTag::trace) {
      const std::uint32_t serial = body.u4();
      body.skip(4);  // the thread
      const std::uint32_t depth = body.u4();
      define(contents_.traces, serial, {body.offset(), depth});
      body.skip(depth * body.id_size());
    } else if (tag == RecordTag::true_sizes) {
      read_true_sizes(body);
    }
  }

  void read_true_sizes(Cursor& body) {
    while (body.remaining() > 0) {
      const Id id = body.id();
      const std::uint64_t size = body.u8();
      if (size > limits::object_size) {
        throw FormatError{"an object's size passes the limit of 256 TiB", body.offset() - 8};
      }
      if (dump_count_ + 1 == wanted_ || is_wanted()) contents_.true_sizes.emplace_back(id, size);
    }
  }

  // A writer fills in the length last, so one that died leaves 0 there with sub-records behind it.
  [[nodiscard]] bool is_unfinished(std::uint64_t begin, std::uint64_t length) const {
    if (length != 0 || begin == file_size()) return false;
    const auto next = static_cast<RecordTag>(contents_.file.bytes[begin]);
    return next != RecordTag::heap_segment && next != RecordTag::heap_end;
  }

  // The last sub-record may run past the declared end. The next record then follows it.
  std::uint64_t read_heap(RecordTag tag, Cursor& cursor, std::uint64_t length) {
    if (tag == RecordTag::heap || !is_dump_open_) ++dump_count_;
    is_dump_open_ = true;
    const std::uint64_t begin = cursor.offset();
    if (is_wanted()) heap_.push_back({begin, begin});
    std::uint64_t end = is_unfinished(begin, length) ? file_size() + 1 : begin + length;
    while (cursor.offset() < end) {
      const std::uint64_t start = cursor.offset();
      try {
        read_sub_record(cursor);
      } catch (const OutOfBytes&) {
        if (end > file_size()) throw;
        throw FormatError{"a heap sub-record declares more data than the file holds", start};
      }
      if (is_wanted()) heap_.back().end = cursor.offset();
      if (cursor.offset() >= end && tag == RecordTag::heap && has_wrapped(cursor, end)) end += length_wrap;
      if ((start ^ cursor.offset()) >> 20 != 0) show_progress(cursor);
    }
    is_dump_open_ = tag == RecordTag::heap_segment;
    return cursor.offset();
  }

  // Old JVMs wrote the length of a whole heap modulo 4 GiB.
  [[nodiscard]] bool has_wrapped(Cursor cursor, std::uint64_t end) const {
    return end + length_wrap <= file_size() &&
           (cursor.offset() > end || is_object(static_cast<Tag>(cursor.u1())));
  }

  void show_progress(const Cursor& cursor) {
    progress_.advance_to(static_cast<double>(cursor.offset()) / static_cast<double>(file_size()));
  }

  void read_sub_record(Cursor& cursor) {
    const std::uint64_t start = cursor.offset();
    graph::prefetch(contents_.file.bytes.data() + std::min(start + read_ahead, file_size()));
    const auto tag = static_cast<Tag>(cursor.u1());
    if (!is_object(tag)) {
      const std::optional<RootRecord> root = read_root(tag, cursor);
      if (root && is_wanted()) contents_.roots.push_back(*root);
      return;
    }
    const Object object = read_object(tag, cursor);
    if (tag == Tag::class_dump) read_class(cursor);
    if (!is_wanted() || object.id == 0) return;
    if (contents_.objects.size() == limits::objects) {
      throw FormatError{"the dump passes the limit of 4 billion objects", start};
    }
    contents_.objects.count(object.id);
    if (tag == Tag::class_dump) contents_.dumped_classes.push_back(object.id);
    // One is to its class. Ids take 4 or 8 bytes, and a shift is far cheaper than a division.
    const std::uint64_t most_ids = (cursor.offset() - object.values) >> (cursor.id_size() == 8 ? 3 : 2);
    if (object.element == Type::object) contents_.most_references += 1 + most_ids;
  }

  void check_that_heap_was_found(bool is_cut_short) const {
    if (contents_.objects.size() > 0) return;
    if (dump_count_ > 0 && (wanted_ == 0 || wanted_ > dump_count_)) {
      throw FormatError{
          fmt::format("there is no dump number {}: the file holds {} and ends", wanted_, dump_count_),
          file_size()};
    }
    throw FormatError{is_cut_short ? "no object was read before the file was cut short"
                                   : "no object was found before the file ended",
                      file_size()};
  }

  void place_objects() {
    graph::in_parallel(heap_.size(), [&](std::size_t index) {
      ObjectIndex::Placer placer(contents_.objects);
      for (Cursor cursor(contents_.file, heap_[index].begin); cursor.offset() < heap_[index].end;) {
        const std::uint64_t start = cursor.offset();
        graph::prefetch(contents_.file.bytes.data() + std::min(start + read_ahead, file_size()));
        if (const auto tag = static_cast<Tag>(cursor.u1()); is_object(tag)) {
          if (const Id id = read_object(tag, cursor).id; id != 0) placer.place(id, start);
          if (tag == Tag::class_dump) read_class(cursor);
        } else {
          read_root(tag, cursor);
        }
      }
      placer.finish();
    });
  }

  static constexpr std::uint64_t read_ahead = 2048;
  static constexpr std::uint64_t length_wrap = std::uint64_t{1} << 32;

  unsigned wanted_;
  unsigned dump_count_ = 0;    // begun so far
  bool is_dump_open_ = false;  // the last one has not ended yet
  std::vector<Extent> heap_;   // the whole sub-records of the wanted dump
  Contents contents_;
  io::Progress progress_{"Reading the dump"};
};

}  // namespace

Contents read_contents(std::span<const std::uint8_t> bytes, bool is_cut_short, unsigned number,
                       graph::Store& store) {
  return ContentsReader(bytes, number).read(is_cut_short, store);
}

}  // namespace tenure::hprof
