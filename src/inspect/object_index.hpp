#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/space.hpp"
#include "os/mapping.hpp"

namespace tenure::internal {

// Numbers the heap's objects in order of address, in a thirty-second of their space. Valid for one pause.
class ObjectIndex {
 public:
  explicit ObjectIndex(const Space& space) : space_(space) {}

  // False if the system refuses the memory.
  [[nodiscard]] bool build();

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t number_of(const Object* object) const;

  // Null unless `address`, which may be any word, is in an object.
  [[nodiscard]] const Object* containing(Address address) const;

 private:
  struct Block {
    std::uint64_t starts;  // a bit for each word
    std::size_t first_number;
  };

  [[nodiscard]] Block& block_at(Address address) const;
  [[nodiscard]] const Object* last_up_to(Address address) const;

  const Space& space_;
  os::Mapping blocks_;
  std::size_t size_ = 0;
};

}  // namespace tenure::internal
