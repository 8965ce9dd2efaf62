#include "inspect/root_owners.hpp"

#include <algorithm>
#include <limits>

#include "os/malloc_block.hpp"

namespace tenure::internal {
namespace {

// How far into its block the first Root may lie.
constexpr std::size_t owned_prefix = 128;

Address native_pointer_at(Address word) { return *reinterpret_cast<const Address*>(word); }

constexpr std::size_t no_vector = std::numeric_limits<std::size_t>::max();

// In bytes, if the words could be a std::vector's three: begin, end and end of capacity.
std::size_t capacity_of_vector(Address word, Address object_end) {
  if (word + 3 * word_size > object_end) return no_vector;
  const Address begin = native_pointer_at(word);
  const Address end = native_pointer_at(word + word_size);
  const Address limit = native_pointer_at(word + 2 * word_size);
  return begin != 0 && begin <= end && end <= limit ? limit - begin : no_vector;
}

// A vector's other two words point past its elements, where someone else's Root may lie. Of two readings
// that overlap, as after a pointer to a vtable, the tighter is the likelier.
Address next_pointer(Address word, Address object_end) {
  const bool is_vector =
      capacity_of_vector(word, object_end) < capacity_of_vector(word + word_size, object_end);
  return word + (is_vector ? 3 : 1) * word_size;
}

// The memory that the pointer in `word` stands for.
Span block_of(Address word, Address object_end, Address first_root) {
  const Address begin = native_pointer_at(word);
  const std::size_t bound = os::size_bound_of_block(begin, first_root);
  const std::size_t capacity = capacity_of_vector(word, object_end);
  if (capacity != no_vector && capacity <= bound) return {begin, native_pointer_at(word + word_size)};
  return {begin, begin + std::min(owned_prefix, bound)};
}

void claim_roots(Address word, Address object_end, std::span<GraphRoot> roots) {
  const Address pointer = native_pointer_at(word);
  auto root = std::ranges::lower_bound(roots, pointer, {}, &GraphRoot::slot);
  if (pointer % word_size != 0 || root == roots.end() || root->slot - pointer >= owned_prefix) return;
  for (const Span block = block_of(word, object_end, root->slot);
       root != roots.end() && block.contains(root->slot); ++root) {
    if (root->is_owned() && native_pointer_at(root->owners_word) >= pointer) return;  // a nearer claim
    if (root->form == GraphRoot::Form::root || root->form == GraphRoot::Form::pin) root->owners_word = word;
  }
}

}  // namespace

void find_root_owners(const Space& space, std::span<GraphRoot> roots) {
  std::ranges::sort(roots, {}, &GraphRoot::slot);
  space.for_each_object([&](const Object* object) {
    if (object->type().info->destroy == nullptr || object->header().phase() == Phase::inert) return;
    const Address end = object->extent().end;
    for (Address word = address_of(object->payload()); word < end; word = next_pointer(word, end))
      claim_roots(word, end, roots);
  });
}

}  // namespace tenure::internal
