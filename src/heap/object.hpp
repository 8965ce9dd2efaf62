#pragma once

#include <cstdint>

#include "heap/address.hpp"
#include "heap/header.hpp"
#include "heap/type.hpp"

namespace tenure::internal {

// An object as the collector sees it: at the address of its header. Programs point at its *payload*.
class Object {
 public:
  Object() = delete;

  static Object* at(Address start) { return reinterpret_cast<Object*>(start); }
  static Object* of_payload(const void* payload) { return at(address_of(payload) - header_size); }

  // Makes unused memory walkable. Zeroed memory already is: each word of it reads as a filler.
  static void fill(Span span) {
    if (!span.empty())
      at(span.begin)->set_header(Header::of_filler(static_cast<std::uint32_t>(span.size() - word_size)));
  }

  [[nodiscard]] Address start() const { return address_of(this); }
  [[nodiscard]] void* payload() const { return reinterpret_cast<void*>(start() + header_size); }

  [[nodiscard]] Header header() const { return Header(__atomic_load_n(&header_, __ATOMIC_ACQUIRE)); }
  void set_header(Header header) { __atomic_store_n(&header_, header.bits(), __ATOMIC_RELEASE); }

  // In a pause, and without disturbing a constructor that is ending in spite of it.
  void set_age_and_pin(Header header) {
    store_relaxed(*reinterpret_cast<std::uint8_t*>(&header_), static_cast<std::uint8_t>(header.bits()));
  }

  // Outside a pause, and so without disturbing a hash that another thread is setting.
  void set_phase(Phase phase) {
    store_relaxed(halves()[0],
                  static_cast<std::uint32_t>(Header(load_relaxed(halves()[0])).with_phase(phase).bits()));
  }

  // Zero until it is first asked for.
  [[nodiscard]] std::uint32_t hash() const { return load_relaxed(place_of_hash()); }

  // Returns the hash that the object ends up with.
  std::uint32_t set_hash_once(std::uint32_t hash) {
    std::uint32_t found = 0;
    return __atomic_compare_exchange_n(&place_of_hash(), &found, hash, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED)
               ? hash
               : found;
  }

  // In a pause.
  void set_awaited(bool is_awaited, std::uint32_t in_place_of_hash) {
    set_header(header().with_awaited(is_awaited));
    store_relaxed(place_of_hash(), in_place_of_hash);
  }

  [[nodiscard]] Type& type() const { return header().type(); }

  // For a type with elements. Null if the length is in the header.
  [[nodiscard]] std::size_t* length_word(const detail::TypeInfo& info) const {
    if (info.has_length_in_header()) return nullptr;
    return reinterpret_cast<std::size_t*>(address_of(payload()) + info.length_offset);
  }
  [[nodiscard]] std::size_t length(const Type& type) const {
    return type.info->has_length_in_header() ? header().upper_half() : *length_word(*type.info);
  }

  // With the header.
  [[nodiscard]] std::size_t size(const Type& type) const {
    return type.has_elements ? type.size_with(length(type)) : type.fixed_size;
  }
  [[nodiscard]] std::size_t size() const { return size(type()); }

  // These may also be of a filler.
  [[nodiscard]] std::size_t size_by(Header word) const {
    return word.is_filler() ? word.upper_half() + word_size : size(word.type());
  }
  [[nodiscard]] Span extent() const { return {start(), start() + size_by(header())}; }

 private:
  using Half [[gnu::may_alias]] = std::uint32_t;
  Half* halves() { return reinterpret_cast<Half*>(&header_); }
  [[nodiscard]] Half& place_of_hash() const {
    const Address end = start() + (header().has_length() ? size() : header_size);
    return *reinterpret_cast<Half*>(end - TENURE_HASH_SIZE);
  }

  std::uint64_t header_;
};

// As the part of an object to be scanned.
inline constexpr Span whole_object{.begin = 0, .end = ~Address{0}};

// The two may overlap. Most objects are small enough that a call to memmove would cost more than the copy.
TENURE_INLINE void copy_object(const Object* from, Object* to, std::size_t size) {
  using Pair [[gnu::vector_size(16)]] = std::uint64_t;
  const auto read = [&](std::size_t offset) {
    Pair pair;
    std::memcpy(&pair, reinterpret_cast<const void*>(from->start() + offset), sizeof pair);
    return pair;
  };
  const auto write = [&](std::size_t offset, Pair pair) {
    std::memcpy(reinterpret_cast<void*>(to->start() + offset), &pair, sizeof pair);
  };
  if (size > 64) {
    std::memmove(static_cast<void*>(to), from, size);
    return;
  }
  const Pair first = read(0);
  const Pair last = read(size - 16);
  if (size > 32) {
    const Pair second = read(16);
    const Pair third = read(size - 32);
    write(16, second);
    write(size - 32, third);
  }
  write(0, first);
  write(size - 16, last);
}

// Sizes, for a walk from one object to the next. Neighbours are mostly of one type, and by guessing so the
// processor can run ahead of their headers.
class SizeMemo {
 public:
  TENURE_INLINE std::size_t size_of(const Object* object, Header header) {
    if (header.bits() == same_for_) [[likely]]
      return size_;
    const std::size_t size = object->size_by(header);
    if (header.is_filler() || !header.type().has_elements) {
      same_for_ = header.bits();
      size_ = size;
    }
    return size;
  }

 private:
  std::uint64_t same_for_ = 0;
  std::size_t size_ = word_size;
};

// Calls visit(object) for the objects, but not the fillers, that follow one another through `span`.
template <class Visit>
void walk(Span span, Visit& visit) {
  SizeMemo sizes;
  for (Address next = span.begin; next < span.end;) {
    Object* const object = Object::at(next);
    const Header header = object->header();
    if (!header.is_filler()) visit(object);
    next += sizes.size_of(object, header);
  }
}

}  // namespace tenure::internal
