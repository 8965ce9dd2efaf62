// The framing of an HPROF 1.0.2 file with 8-byte ids. All numbers are big-endian.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "format/hprof.hpp"
#include "os/whole_file.hpp"

namespace tenure::internal {

using HprofId = hprof::Id;
enum class ClassId : HprofId;

// Once constructed, it is safe in a pause.
class HprofOutput {
 public:
  // The serial number of the one stack trace, which all objects name.
  static constexpr std::uint32_t empty_trace = 1;

  explicit HprofOutput(os::WholeFile& file);

  // Exactly `size` bytes must follow each of these two.
  HprofOutput& record(hprof::RecordTag tag, std::size_t size);
  // Items are gathered into segments.
  HprofOutput& item(hprof::Tag tag, std::size_t size);

  HprofOutput& u2(std::size_t value) { return number<2>(value); }
  HprofOutput& u4(std::size_t value) { return number<4>(value); }
  HprofOutput& u8(std::uint64_t value) { return number<8>(value); }
  HprofOutput& id(HprofId value) { return number<8>(value); }
  HprofOutput& id(ClassId value) { return id(static_cast<HprofId>(value)); }
  HprofOutput& type(hprof::Type type) { return number<1>(static_cast<std::uint8_t>(type)); }
  HprofOutput& bytes(std::span<const std::byte> bytes);

  // Whole items. An array is cut short at 4 GiB or 2^31 elements, the limits of the format.
  void instance(HprofId object, ClassId its_class, std::span<const HprofId> fields);
  void object_array(HprofId object, ClassId its_class, std::span<const HprofId> elements);
  void byte_array(HprofId object, std::span<const std::byte> elements);

  // A record for the text. Ids count up from 1.
  HprofId add_string(std::string_view text);

  void finish();

 private:
  static constexpr std::size_t record_header_size = 9;

  template <std::size_t width>
  void store(std::size_t position, std::uint64_t value) {
    std::byte* const place = &buffer_[position];
    for (std::size_t index = 0; index < width; ++index)
      place[index] = static_cast<std::byte>(value >> (8 * (width - 1 - index)));
  }

  template <std::size_t width>
  HprofOutput& number(std::uint64_t value) {
    if (room() < width) flush();
    store<width>(used_, value);
    used_ += width;
    return *this;
  }

  [[nodiscard]] std::size_t room() const { return buffer_.size() - used_; }
  void end_segment();
  void flush();

  os::WholeFile& file_;
  std::vector<std::byte> buffer_;
  std::size_t used_ = 0;
  std::optional<std::size_t> segment_body_;  // where in the buffer that of a segment that may grow starts
  HprofId last_string_ = 0;
};

}  // namespace tenure::internal
