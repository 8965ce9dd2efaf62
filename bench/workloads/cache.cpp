// A chained hash table of 250,000 strings of 8 to 255 bytes. Four operations in five read a key drawn
// from a skewed distribution; the fifth replaces the entry of any key, so old objects die all over the heap.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "harness/random.hpp"
#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint32_t base_key_count = 250'000;
constexpr std::uint32_t buckets_per_segment = 1U << 18U;
constexpr std::uint32_t base_operations = 21'000'000;
constexpr std::uint32_t operations_per_tick = 64;

using Text = Array<std::uint8_t>;

struct Entry {
  Entry(std::uint32_t new_key, Root<Text>&& new_text, std::uint32_t text_length)
      : text(std::move(new_text)), key(new_key), length(text_length) {}

  Field<Entry> next;
  Field<Text> text;
  std::uint32_t key;
  std::uint32_t length;  // the peers' arrays do not know their own
  TENURE_FIELDS(next, text)
};

// It has a segment of buckets per unit of scale, so that finding a bucket takes no division.
class Table {
 public:
  explicit Table(std::uint32_t segments) : segments_(segments) {}

  // The key must be absent.
  void insert(Root<Entry>&& entry) {
    Field<Entry>& head = bucket(entry->key);
    entry->next = std::move(head);
    head = std::move(entry);
  }

  // The key must be present.
  void replace(Root<Entry>&& entry) {
    Field<Entry>& link = link_to(entry->key);
    entry->next = std::move(link->next);
    link = std::move(entry);
  }

  // The key must be present.
  const Entry& find(std::uint32_t key) { return *link_to(key); }

 private:
  Field<Entry>& bucket(std::uint32_t key) {
    const std::uint64_t hash = scramble(key);
    const auto place = static_cast<std::uint32_t>(hash % buckets_per_segment);
    return buckets_[(reduce(hash, segments_) * buckets_per_segment) + place];
  }

  Field<Entry>& link_to(std::uint32_t key) {
    Field<Entry>* link = &bucket(key);
    while ((*link)->key != key) link = &(*link)->next;
    return *link;
  }

  std::uint32_t segments_;
  Root<Array<Field<Entry>>> buckets_ = make_array<Field<Entry>>(segments_ * buckets_per_segment);
};

Root<Entry> make_entry(std::uint32_t key, Random& random) {
  const std::uint32_t size_class = 8U << random.below(5);
  const std::uint32_t length = size_class + random.below(size_class);
  Root<Text> text = make_array<std::uint8_t>(length);
  std::fill_n(&text[0], length, static_cast<std::uint8_t>('a' + random.below(26)));
  return make<Entry>(key, std::move(text), length);
}

// Close to Zipf's law: every power of two is about as likely to be the key's magnitude.
std::uint32_t skewed_key(std::uint32_t key_count, Random& random) {
  const auto key_bits = static_cast<std::uint32_t>(std::bit_width(key_count));
  return random.below(key_count >> random.below(key_bits));
}

}  // namespace

Checksum run_cache(Meter& meter) {
  const std::uint32_t key_count = meter.scale() * base_key_count;
  const std::uint32_t operations = meter.scale() * base_operations;
  Checksum checksum;
  Random random;
  StallLog& log = meter.start_watched().log();
  Table table(meter.scale());
  for (std::uint32_t key = 0; key < key_count; ++key) {
    log.tick_every(operations_per_tick, key);
    table.insert(make_entry(key, random));
  }

  for (std::uint32_t operation = 0; operation < operations; ++operation) {
    log.tick_every(operations_per_tick, operation);
    if (operation % 5 == 0) {
      table.replace(make_entry(random.below(key_count), random));
    } else {
      const Entry& entry = table.find(skewed_key(key_count, random));
      checksum.add(entry.length + entry.text[entry.length - 1]);
    }
  }
  meter.stop();
  meter.at_peak();
  return checksum;
}

}  // namespace bench
