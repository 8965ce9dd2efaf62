// Types that are described while the program runs, as the classes of an interpreted language are.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <tenure/detail/allocation.hpp>
#include <tenure/encoding.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

// An aligned word that may hold a pointer to a managed object.
struct SlotDescription {
  std::string name;
  std::size_t offset = 0;
  Encoding encoding = {};
  bool is_weak = false;  // the whole word is set to zero when its object dies
};

struct TypeDescription {
  std::string name;
  std::size_t size = 0;  // with trailing storage, the offset at which that starts
  std::size_t alignment = 8;
  std::vector<SlotDescription> slots = {};

  // Trailing storage: any number of elements, chosen at allocation. Tenure writes the number to the size_t
  // at `length_offset`, and the program must not change it.
  std::size_t element_size = 0;
  std::size_t length_offset = 0;
  std::vector<SlotDescription> element_slots = {};  // with offsets within an element

  // For slots that the lists cannot describe, under the rules of a trace hook (see Tracer). It may meet an
  // object that is still all zeroes.
  std::function<void(void* object, Tracer& tracer)> trace = nullptr;

  // As Finalizable::finalize.
  std::function<void(void* object)> finalize = nullptr;
  // As a destructor: it runs once the object is gone for good, with the pointers in its slots already zero.
  std::function<void(void* object)> destroy = nullptr;

  // Keeps instances in place in a moving program. Implied by `destroy`, and by an alignment above 8.
  bool immovable = false;
};

// Owns a type. Once this is destroyed and the last instance is dead, a full collection unloads the type.
// That destroys the description's callbacks, whose captures must not allocate as they go. It may
// outlive a Heap and serve the next.
class RuntimeType {
 public:
  // Throws std::invalid_argument, naming what is wrong. It may collect, to unload other types.
  explicit RuntimeType(TypeDescription description);
  ~RuntimeType();
  RuntimeType(RuntimeType&& other) noexcept : info_(std::exchange(other.info_, nullptr)) {}
  RuntimeType& operator=(RuntimeType&& other) noexcept {
    std::swap(info_, other.info_);
    return *this;
  }

  // All zeroes but for the length. Throws OutOfMemory.
  [[nodiscard]] Root<void> allocate(std::size_t length = 0) const;

  [[nodiscard]] bool has_instance(const void* object) const;
  [[nodiscard]] const TypeDescription& description() const;

 private:
  detail::TypeInfo* info_;
};

// Stores into a slot that is not a Field, with the write barrier. The slot may also be outside the heap.
template <detail::RawSlot Word, class Value>
TENURE_INLINE void store(Word& slot, Value value) {
  detail::pass_door();
  const Word word = value;
  slot = word;
  tenure_barrier_after(&slot, std::bit_cast<std::uint64_t>(word));
}

}  // namespace tenure
