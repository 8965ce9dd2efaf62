#include "inspect/hprof_output.hpp"

#include <algorithm>
#include <chrono>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

template <class T>
std::span<T> within_a_segment(std::span<T> elements) {
  constexpr std::size_t most_bytes = 0xffff'ff00;
  constexpr std::size_t most_elements = 0x7fff'ffff;  // as in Java
  return elements.first(std::min({elements.size(), most_bytes / sizeof(T), most_elements}));
}

}  // namespace

HprofOutput::HprofOutput(os::WholeFile& file) : file_(file), buffer_(mib) {
  using namespace std::chrono;
  const auto now = duration_cast<milliseconds>(system_clock::now().time_since_epoch());
  bytes(std::as_bytes(std::span(hprof::file_magic))).number<1>('2').number<1>(0);
  u4(sizeof(HprofId)).u8(static_cast<std::uint64_t>(now.count()));
}

HprofOutput& HprofOutput::record(hprof::RecordTag tag, std::size_t size) {
  end_segment();
  return number<1>(static_cast<std::uint8_t>(tag)).u4(0).u4(size);
}

// A segment is what fits in the buffer, or else one item, so its length is known before it is written.
HprofOutput& HprofOutput::item(hprof::Tag tag, std::size_t size) {
  const std::size_t tagged_size = 1 + size;
  if (!segment_body_ || tagged_size > room()) {
    end_segment();
    if (record_header_size + tagged_size > room()) flush();
    record(hprof::RecordTag::heap_segment, tagged_size);
    if (tagged_size <= room()) segment_body_ = used_;
  }
  return number<1>(static_cast<std::uint8_t>(tag));
}

HprofOutput& HprofOutput::bytes(std::span<const std::byte> bytes) {
  if (bytes.size() > room()) {
    flush();
    file_.write(bytes);
  } else {
    std::ranges::copy(bytes, buffer_.data() + used_);
    used_ += bytes.size();
  }
  return *this;
}

void HprofOutput::instance(HprofId object, ClassId its_class, std::span<const HprofId> fields) {
  item(hprof::Tag::instance, 24 + fields.size_bytes())
      .id(object)
      .u4(empty_trace)
      .id(its_class)
      .u4(fields.size_bytes());
  for (const HprofId field : fields) id(field);
}

void HprofOutput::object_array(HprofId object, ClassId its_class, std::span<const HprofId> elements) {
  elements = within_a_segment(elements);
  item(hprof::Tag::object_array, 24 + elements.size_bytes())
      .id(object)
      .u4(empty_trace)
      .u4(elements.size())
      .id(its_class);
  for (const HprofId element : elements) id(element);
}

void HprofOutput::byte_array(HprofId object, std::span<const std::byte> elements) {
  elements = within_a_segment(elements);
  item(hprof::Tag::primitive_array, 17 + elements.size()).id(object).u4(empty_trace).u4(elements.size());
  type(hprof::Type::int8).bytes(elements);
}

HprofId HprofOutput::add_string(std::string_view text) {
  record(hprof::RecordTag::string, sizeof(HprofId) + text.size())
      .id(++last_string_)
      .bytes(std::as_bytes(std::span(text)));
  return last_string_;
}

void HprofOutput::finish() {
  record(hprof::RecordTag::heap_end, 0);
  flush();
}

void HprofOutput::end_segment() {
  if (segment_body_) store<4>(*segment_body_ - 4, used_ - *segment_body_);
  segment_body_.reset();
}

void HprofOutput::flush() {
  file_.write(std::span(buffer_).first(used_));
  used_ = 0;
}

}  // namespace tenure::internal
