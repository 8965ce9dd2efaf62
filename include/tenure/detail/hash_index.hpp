// The table that takes a HashMap or a HashSet from a hash to a position among its entries: linear probing,
// with deletion by shifting back, so there are no tombstones. It is plain data, which a collection never
// scans, and it keeps each hash, so growing calls no user code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <tenure/array.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

enum class MixedHash : std::uint32_t {};

// Fibonacci hashing. The table uses the top bits, where identity hashes and small integers have only zeroes.
inline MixedHash mix_hash(std::uint64_t hash) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return static_cast<MixedHash>(((hash ^ (hash >> 32)) * golden_ratio) >> 32);
}

class HashIndex {
  struct Bucket {
    MixedHash hash;
    std::uint32_t ordinal;  // the entry's position plus one; zero in an empty bucket
  };

 public:
  using Buckets = Array<Bucket>;

  static constexpr std::size_t max_buckets = std::size_t{1} << 32;
  static constexpr std::size_t max_entries_in(std::size_t buckets) { return buckets / 4 * 3; }

  // The position of an entry that has this hash and satisfies `matches(position)`.
  template <class Matches>
  [[nodiscard]] TENURE_INLINE std::optional<std::size_t> find(MixedHash hash, Matches matches) const {
    if (!buckets_) return std::nullopt;
    const Buckets& buckets = *buckets_;
    for (std::size_t at = home(buckets, hash); buckets[at].ordinal != 0; at = next(buckets, at)) {
      const std::size_t position = buckets[at].ordinal - 1;
      if (buckets[at].hash == hash && matches(position)) return position;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t bucket_count() const { return buckets_ ? buckets_->size() : 0; }

  // The bucket of the entry at `position`, or else the one that a new entry would get.
  [[nodiscard]] std::size_t bucket_of(MixedHash hash, std::optional<std::size_t> position) const {
    return locate(*buckets_, hash, position ? ordinal_of(*position) : 0);
  }

  [[nodiscard]] std::optional<std::size_t> position_in(std::size_t bucket) const {
    const std::uint32_t ordinal = buckets_[bucket].ordinal;
    return ordinal != 0 ? std::optional<std::size_t>(ordinal - 1) : std::nullopt;
  }

  void reserve(std::size_t entries) {
    if (entries > max_entries_in(bucket_count())) grow(entries);
  }

  // There must be room, from reserve().
  void insert(MixedHash hash, std::size_t position) noexcept {
    place(*buckets_, {hash, ordinal_of(position)});
  }

  void renumber(MixedHash hash, std::size_t from, std::size_t to) noexcept {
    buckets_[bucket_of(hash, from)].ordinal = ordinal_of(to);
  }

  void erase(MixedHash hash, std::size_t position) noexcept {
    Buckets& buckets = *buckets_;
    std::size_t hole = bucket_of(hash, position);
    for (std::size_t at = next(buckets, hole); buckets[at].ordinal != 0; at = next(buckets, at)) {
      const bool probe_crosses_hole =
          distance(buckets, home(buckets, buckets[at].hash), at) >= distance(buckets, hole, at);
      if (probe_crosses_hole) {
        buckets[hole] = buckets[at];
        hole = at;
      }
    }
    buckets[hole] = {};
  }

  void clear() noexcept;

  // Copying is in two steps, so that a map can do all that may throw before it changes.
  [[nodiscard]] Root<Buckets> copy_buckets() const;
  void adopt(const Root<Buckets>& buckets) noexcept { buckets_ = buckets; }

  void swap(HashIndex& other) noexcept { buckets_.swap(other.buckets_); }

 private:
  static constexpr std::size_t min_buckets = 8;

  static std::uint32_t ordinal_of(std::size_t position) { return static_cast<std::uint32_t>(position + 1); }

  static std::size_t home(const Buckets& buckets, MixedHash hash) {
    return (static_cast<std::size_t>(hash) * buckets.size()) >> 32;
  }
  static std::size_t next(const Buckets& buckets, std::size_t at) { return (at + 1) & (buckets.size() - 1); }
  static std::size_t distance(const Buckets& buckets, std::size_t from, std::size_t to) {
    return (to - from) & (buckets.size() - 1);
  }

  static std::size_t locate(const Buckets& buckets, MixedHash hash, std::uint32_t ordinal) {
    std::size_t at = home(buckets, hash);
    while (buckets[at].ordinal != ordinal) at = next(buckets, at);
    return at;
  }

  static void place(Buckets& buckets, Bucket bucket) { buckets[locate(buckets, bucket.hash, 0)] = bucket; }

  void grow(std::size_t entries);

  Field<Buckets> buckets_;  // null, or a power of two of them with at least a quarter empty
  TENURE_FIELDS(buckets_)
};

}  // namespace tenure::detail
