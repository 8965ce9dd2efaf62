#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <memory>
#include <thread>

#include <tenure/array.hpp>
#include <tenure/heap.hpp>

#include "model/turn.hpp"

namespace tenure::model {
namespace {

constexpr std::size_t max_fibers = 4;

// A word in the middle of an array, whose owner is in native memory: only the raw pointer keeps it in place.
class BorrowedWord {
 public:
  explicit BorrowedWord(Random& random)
      : index_(random.below(100)),
        owner_(std::make_unique<Root<Words>>(make_array<std::uint64_t>(index_ + random.between(1, 100)))),
        word_(&(*owner_)->at(index_)) {}

  [[nodiscard]] std::uint64_t* get() const { return word_; }

  void check(std::uint64_t expected) const {
    require(&(*owner_)->at(index_) == word_, "a borrowed object moved", index_);
    require(*word_ == expected, "a borrowed word changed", index_);
  }

 private:
  using Words = Array<std::uint64_t>;

  std::size_t index_;
  std::unique_ptr<Root<Words>> owner_;
  std::uint64_t* word_;
};

}  // namespace

// A Root on the stack may be the only owner for a while.
void Turn::hold(Random& random) {
  const Island::Hold held(island_, random.one_in(2) ? pick(random) : island_.add_any(random));
  take_nested_steps(random);
  held.vertex->check();
  attach(wander(held.vertex, random), random);
}

void Turn::borrow(Random& random) {
  const BorrowedWord word(random);
  const std::uint64_t value = *word.get() = random.next();
  take_nested_steps(random);
  word.check(value);
}

// A fiber holds a vertex on its stack, and takes some steps each time it is resumed.
void Turn::switch_fiber(Random& random) {
  if (depth_ > 0) return;  // this may be a fiber
  if (fibers_.size() == max_fibers) {
    fibers_.splice(fibers_.end(), fibers_, fibers_.begin());
    return fibers_.back().resume();
  }
  Root handed_over = pick(random);
  const auto body = [this, &handed_over, seed = random.next()](test::Fiber& self) {
    const Island::Hold held(island_, std::exchange(handed_over, nullptr));
    for (Random own(seed); !is_ending_; wander(held.vertex, own)->check()) {
      take_nested_steps(own);
      self.yield();
    }
  };
  fibers_.emplace_back(body).resume();
}

void Turn::finish_fibers() {
  is_ending_ = true;
  for (const test::Fiber& fiber : fibers_) fiber.resume();
  fibers_.clear();
}

void Turn::share(Random& random) { commons_.use(random); }

void Turn::wait(Random& random) {
  const std::chrono::microseconds time(random.between(1, 300));
  switch (random.below(3)) {
    case 0:
      return await_cleanup();
    case 1:
      return require(!make<ReferenceQueue>()->remove(time), "an empty queue gave a reference", 0);
    default:
      return plan_.block([&] { std::this_thread::sleep_for(time); });
  }
}

// A new thread takes a short turn at the island, while this one waits in read() with a managed buffer.
void Turn::delegate(Random& random) {
  if (depth_ > 0) return;
  const BorrowedWord buffer(random);
  const std::uint64_t seed = random.next();
  std::array<int, 2> ends{};
  require(::pipe(ends.data()) == 0, "pipe() failed", errno);

  std::thread helper([&] {
    Turn turn(plan_, island_, commons_, seed, std::min<std::size_t>(plan_.fuel / 16, 200));
    turn.depth_ = 1;  // so that it does not delegate
    turn.is_delegate_ = true;
    turn.run();
    require(::write(ends[1], &seed, sizeof seed) == sizeof seed, "write() failed", errno);
  });
  plan_.block([&, word = buffer.get()] {
    require(TEMP_FAILURE_RETRY(::read(ends[0], word, sizeof *word)) == sizeof *word, "read() failed", 0);
    helper.join();
  });
  for (const int end : ends) ::close(end);
  buffer.check(seed);
}

}  // namespace tenure::model
