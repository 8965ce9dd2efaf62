// Words that hold either a pointer or something else, as an interpreter's values do.
#pragma once

#include <concepts>
#include <cstdint>

#include <tenure/detail/field_cell.hpp>
#include <tenure/encoding.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

// Such a word inside a managed object, listed in its TENURE_FIELDS. It starts as zero. The collector leaves
// the tag alone.
template <Encoding encoding>
class TaggedField {
 public:
  TaggedField() noexcept : cell_(nullptr) {}
  TaggedField(std::uint64_t word) noexcept : cell_(reinterpret_cast<void*>(word)) {}
  explicit TaggedField(const TaggedField& other) noexcept = default;
  TaggedField(TaggedField&& other) noexcept = default;
  ~TaggedField() = default;

  TaggedField& operator=(std::uint64_t word) noexcept {
    store(word);
    return *this;
  }
  TaggedField& operator=(TaggedField&& other) noexcept = default;
  TaggedField& operator=(const TaggedField& other) noexcept = default;

  // The word borrows its object, as a raw pointer does.
  [[nodiscard]] std::uint64_t load() const { return detail::address_of(cell_.load()); }

  void store(std::uint64_t word) { cell_.store(reinterpret_cast<void*>(word)); }

  TaggedField(std::floating_point auto) = delete;             // write std::bit_cast<std::uint64_t>(number)
  TaggedField& operator=(std::floating_point auto) = delete;  // write std::bit_cast<std::uint64_t>(number)
  void store(std::floating_point auto) = delete;              // write std::bit_cast<std::uint64_t>(number)

 private:
  friend struct detail::Tracing<TaggedField>;

  detail::FieldCell<detail::WideWord> cell_;
};

template <Encoding encoding>
struct detail::Tracing<TaggedField<encoding>> {
  static constexpr bool holds_fields = true;
  static void trace(const TaggedField<encoding>& field, Tracer& tracer) {
    tracer.visit_tagged(field.cell_.slot(), encoding);
  }
};

// Such a word outside the heap. It owns as a Root does.
template <Encoding encoding>
class TaggedRoot {
 public:
  TaggedRoot(std::uint64_t word = 0)
      : object_(encoding.holds_pointer(word) ? untag<void>(word) : nullptr),
        rest_(word ^ detail::address_of(object_.get())) {}
  TaggedRoot(std::floating_point auto) = delete;  // write std::bit_cast<std::uint64_t>(number)

  [[nodiscard]] std::uint64_t load() const { return rest_ | detail::address_of(object_.get()); }

 private:
  Root<void> object_;
  std::uint64_t rest_;
};

}  // namespace tenure
