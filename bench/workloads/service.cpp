// A table of long-lived records, ten objects each, that fill --live-mib. A visit picks a record at random and
// makes four requests, each of which reads it and builds a response of ten short-lived objects. After every
// eight requests, a record is replaced. The timed part allocates nearly 18 times the table and replaces it
// twice over, so a heap of three times its size fills more than five times and must collect old objects too.
// Each thread serves its own share of the table, which keeps the checksum independent of their timing.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "harness/random.hpp"
#include "harness/stalls.hpp"
#include "memory.hpp"
#include "workloads/shares.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::size_t bytes_per_record = 508;  // on Tenure, with its place in the table
constexpr std::uint32_t text_length = 272;
constexpr std::uint32_t items_per_record = 8;
constexpr std::uint32_t requests_per_visit = 4;  // so that cache misses do not take most of the time
constexpr std::uint32_t visits_per_batch = 2;
constexpr std::uint32_t batches_per_tick = 4;
constexpr std::uint32_t batches_per_record = 2;
constexpr std::uint32_t warm_up_divisor = 32;  // a share of the work, untimed, for HotSpot's compilers
constexpr std::chrono::seconds noise_time{1};

using Text = Array<std::uint8_t>;

struct Item {
  Item(Root<Item>&& rest, std::uint32_t new_quantity, std::uint64_t new_price)
      : next(std::move(rest)), quantity(new_quantity), price(new_price) {}

  Field<Item> next;
  std::uint32_t quantity;
  std::uint64_t price;
  TENURE_FIELDS(next)
};

struct Record {
  Record(Root<Text>&& new_text, Root<Item>&& new_items, std::uint64_t new_key)
      : text(std::move(new_text)), items(std::move(new_items)), key(new_key) {}

  Field<Text> text;
  Field<Item> items;
  std::uint64_t key;
  TENURE_FIELDS(text, items)
};

struct Line {
  Line(Root<Line>&& rest, const Field<Item>& source, std::uint64_t new_amount)
      : next(std::move(rest)), item(source), amount(new_amount) {}

  Field<Line> next;
  Field<Item> item;
  std::uint64_t amount;
  TENURE_FIELDS(next, item)
};

struct Response {
  Response(Root<Line>&& new_lines, Root<Text>&& new_text, std::uint64_t new_key)
      : lines(std::move(new_lines)), text(std::move(new_text)), key(new_key) {}

  Field<Line> lines;
  Field<Text> text;
  std::uint64_t key;
  TENURE_FIELDS(lines, text)
};

using Table = Array<Field<Record>>;

// One thread's part of the table.
struct Share {
  std::uint32_t pick(Random& random) const { return first + random.below(size); }

  Root<Table> table;
  std::uint32_t first;
  std::uint32_t size;
};

Root<Record> make_record(Random& random) {
  const std::uint64_t key = random.next();
  Root<Text> text = make_array<std::uint8_t>(text_length);
  std::fill_n(&text[0], text_length, static_cast<std::uint8_t>('a' + reduce(key, 26)));
  Root<Item> items;
  for (std::uint32_t i = 0; i < items_per_record; ++i) {
    items = make<Item>(std::move(items), i + 1, random.below(10'000));
  }
  return make<Record>(std::move(text), std::move(items), key);
}

Root<Response> respond(const Record& record) {
  Root<Text> text = make_array<std::uint8_t>(text_length);
  std::copy_n(&record.text[0], text_length, &text[0]);
  Root<Line> lines;
  for (const Field<Item>* item = &record.items; *item; item = &(*item)->next) {
    lines = make<Line>(std::move(lines), *item, (*item)->quantity * (*item)->price);
  }
  return make<Response>(std::move(lines), std::move(text), record.key);
}

std::uint64_t digest(const Response& response) {
  std::uint64_t sum = response.key + response.text[0];
  for (const Line* line = response.lines.get(); line != nullptr; line = line->next.get()) {
    sum += line->amount + line->item->quantity;
  }
  return sum;
}

std::uint64_t serve_batch(const Share& share, std::uint64_t seed) {
  Random random(seed);
  std::uint64_t sum = 0;
  for (std::uint32_t visit = 0; visit < visits_per_batch; ++visit) {
    const Record& record = *share.table[share.pick(random)];
    for (std::uint32_t request = 0; request < requests_per_visit; ++request) sum += digest(*respond(record));
  }
  const std::uint32_t place = share.pick(random);
  share.table[place] = make_record(random);
  return sum;
}

std::uint64_t serve(const Share& share, std::uint32_t batches, std::uint64_t seed, StallLog& log) {
  Checksum checksum;
  for (std::uint32_t batch = 0; batch < batches; ++batch) {
    checksum.add(serve_batch(share, scramble(seed + batch)));
    log.tick_every(batches_per_tick, batch);
  }
  return checksum.value();
}

}  // namespace

Checksum run_service(Meter& meter) {
  const auto records = static_cast<std::uint32_t>((meter.live_mib() << 20U) / bytes_per_record);
  const auto share_size = static_cast<std::uint32_t>(records / meter.threads());
  // Before there is anything to collect, so that no collector is at work in the background.
  meter.measure_noise(meter.threads(), noise_time);

  const Root<Table> table = make_array<Field<Record>>(records);
  Random random;
  for (std::uint32_t place = 0; place < records; ++place) table[place] = make_record(random);
  meter.at_peak();
  Checksum checksum;
  if (meter.wants_live_size()) return checksum;

  const auto serve_on_threads = [&](Watch& watch, std::uint32_t batches) {
    const std::uint64_t seed = random.next();
    const auto serve_share = [&](std::size_t thread, StallLog& log) {
      const auto first = static_cast<std::uint32_t>(thread * share_size);
      return serve({.table = table, .first = first, .size = share_size}, batches, seed + first, log);
    };
    for (const std::uint64_t sum : run_shares(watch, serve_share)) checksum.add(sum);
  };
  const std::uint32_t timed_batches = batches_per_record * share_size;
  Watch warm_up(meter.threads());
  serve_on_threads(warm_up, timed_batches / warm_up_divisor);
  serve_on_threads(meter.start_watched(meter.threads()), timed_batches);
  meter.stop();
  return checksum;
}

}  // namespace bench
