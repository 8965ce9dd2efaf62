// Out of line, or every file that includes Tenure would compile these arrays.
#include <tenure/detail/hash_index.hpp>

#include <stdexcept>

namespace tenure::detail {

void HashIndex::clear() noexcept {
  if (buckets_) buckets_->fill(Bucket{});
}

Root<HashIndex::Buckets> HashIndex::copy_buckets() const {
  return buckets_ ? make_array<Bucket>(*buckets_) : nullptr;
}

void HashIndex::grow(std::size_t entries) {
  if (entries > max_entries_in(max_buckets))
    throw std::length_error("tenure: too many entries for a hash table");
  std::size_t count = min_buckets;
  while (max_entries_in(count) < entries) count *= 2;

  const Root<Buckets> grown = make_array<Bucket>(count);
  if (buckets_) {
    for (const Bucket bucket : *buckets_) {
      if (bucket.ordinal != 0) place(*grown, bucket);
    }
  }
  buckets_ = grown;
}

}  // namespace tenure::detail
