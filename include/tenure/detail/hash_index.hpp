// The table that takes a HashMap from a hash to a position among its entries: linear probing, with
// deletion by shifting back, so there are no tombstones. It is plain data, which a collection never scans,
// and it keeps each hash, so growing calls no user code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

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

  // The position of an entry that has this hash and satisfies `matches(position)`.
  template <class Matches>
  [[nodiscard]] std::optional<std::size_t> find(MixedHash hash, Matches matches) const {
    const Root<Buckets> owner = buckets_;
    if (!owner) return std::nullopt;
    const Buckets& buckets = *owner;
    for (std::size_t at = home(buckets, hash); buckets[at].ordinal != 0; at = next(buckets, at)) {
      const std::size_t position = buckets[at].ordinal - 1;
      if (buckets[at].hash == hash && matches(position)) return position;
    }
    return std::nullopt;
  }

  void reserve(std::size_t entries) {
    if (entries > (buckets_ ? max_entries_in(buckets_->size()) : 0)) grow(entries);
  }

  // There must be room, from reserve().
  void insert(MixedHash hash, std::size_t position) noexcept {
    place(*buckets_, {hash, ordinal_of(position)});
  }

  void renumber(MixedHash hash, std::size_t from, std::size_t to) noexcept {
    buckets_[locate(hash, from)].ordinal = ordinal_of(to);
  }

  void erase(MixedHash hash, std::size_t position) noexcept {
    Buckets& buckets = *buckets_;
    std::size_t hole = locate(hash, position);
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

  void clear() noexcept {
    if (buckets_) buckets_->fill(Bucket{});
  }

  // Copying is in two steps, so that a map can do all that may throw before it changes.
  [[nodiscard]] Root<Buckets> copy_buckets() const {
    return buckets_ ? make_array<Bucket>(*buckets_) : nullptr;
  }
  void adopt(const Root<Buckets>& buckets) noexcept { buckets_ = buckets; }

  void swap(HashIndex& other) noexcept { buckets_.swap(other.buckets_); }

 private:
  static constexpr std::size_t min_buckets = 8;
  static constexpr std::size_t max_buckets = std::size_t{1} << 32;

  static constexpr std::size_t max_entries_in(std::size_t buckets) { return buckets / 4 * 3; }
  static std::uint32_t ordinal_of(std::size_t position) { return static_cast<std::uint32_t>(position + 1); }

  static std::size_t home(const Buckets& buckets, MixedHash hash) {
    return (static_cast<std::size_t>(hash) * buckets.size()) >> 32;
  }
  static std::size_t next(const Buckets& buckets, std::size_t at) { return (at + 1) & (buckets.size() - 1); }
  static std::size_t distance(const Buckets& buckets, std::size_t from, std::size_t to) {
    return (to - from) & (buckets.size() - 1);
  }

  static void place(Buckets& buckets, Bucket bucket) {
    std::size_t at = home(buckets, bucket.hash);
    while (buckets[at].ordinal != 0) at = next(buckets, at);
    buckets[at] = bucket;
  }

  // The bucket of an entry that is in the table.
  [[nodiscard]] std::size_t locate(MixedHash hash, std::size_t position) const {
    const Buckets& buckets = *buckets_;
    std::size_t at = home(buckets, hash);
    while (buckets[at].ordinal != ordinal_of(position)) at = next(buckets, at);
    return at;
  }

  void grow(std::size_t entries) {
    if (entries > max_entries_in(max_buckets)) throw std::length_error("tenure::HashMap: too many entries");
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

  Field<Buckets> buckets_;  // null, or a power of two of them with at least a quarter empty
  TENURE_FIELDS(buckets_)
};

}  // namespace tenure::detail
