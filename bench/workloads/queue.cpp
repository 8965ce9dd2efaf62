// A linked first-in, first-out queue of 2 million elements, through which many more pass. The oldest objects
// are the next to die, and one long chain gives parallel workers nothing to share.
#include <cstdint>
#include <utility>

#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint64_t queue_length = 2'000'000;
constexpr std::uint64_t elements = 40'000'000;
constexpr std::uint64_t elements_per_tick = 1024;

struct Link {
  explicit Link(std::uint64_t new_value) : value(new_value) {}

  Field<Link> next;
  std::uint64_t value;
  TENURE_FIELDS(next)
};

class Queue {
 public:
  void push(std::uint64_t value) {
    Root<Link> link = make<Link>(value);
    last_->next = link;
    last_ = std::move(link);
  }

  // The queue must not be empty.
  std::uint64_t pop() {
    Root<Link> first = std::move(before_first_->next);
    before_first_->next = nullptr;  // or a dead link, taken for live, would keep all that came after it
    before_first_ = std::move(first);
    return before_first_->value;
  }

 private:
  Root<Link> before_first_ = make<Link>(0U);
  Root<Link> last_ = before_first_;
};

}  // namespace

Checksum run_queue(Meter& meter) {
  Checksum checksum;
  StallLog& log = meter.start_watched().log();
  Queue queue;
  for (std::uint64_t element = 0; element < elements; ++element) {
    queue.push(element);
    if (element >= queue_length) checksum.add(queue.pop());
    log.tick_every(elements_per_tick, element);
  }
  meter.stop();
  meter.at_peak();

  // Also spares shared_ptr a destructor that recurses down the whole chain.
  for (std::uint64_t i = 0; i < queue_length; ++i) checksum.add(queue.pop());
  return checksum;
}

}  // namespace bench
