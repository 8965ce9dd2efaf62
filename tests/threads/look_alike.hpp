// Plain numbers with the bits of a Field.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include <tenure/detail/field_word.hpp>

namespace tenure::test {

using FieldSizedNumber =
    std::conditional_t<sizeof(detail::FieldWord::Bits) == 4, std::uint32_t, std::uint64_t>;

inline FieldSizedNumber number_like(const void* address) {
  return std::bit_cast<FieldSizedNumber>(detail::FieldWord::encode(address));
}

}  // namespace tenure::test
