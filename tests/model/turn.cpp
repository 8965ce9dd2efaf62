#include "model/turn.hpp"

#include <algorithm>
#include <array>

#include <tenure/heap.hpp>

namespace tenure::model {
namespace {

constexpr std::size_t max_depth = 3;

// The heap may be full of other islands, and then every further step would fail, slowly.
constexpr std::size_t max_exhaustions = 2;

}  // namespace

Turn::Turn(const Plan& plan, Island& island, Commons& commons, std::uint64_t seed, std::size_t fuel)
    : plan_(plan),
      island_(island),
      commons_(commons),
      seeds_(seed),
      theme_(choose_theme(seeds_)),
      requests_collections_(!seeds_.one_in(3)),
      fuel_(fuel) {}

void Turn::run() {
  attach_thread();  // its first pointer may be a raw word of the anchors
  Random random(seeds_.next());
  island_.release_revived(random);
  while (fuel_ > 0) take_step();
  finish_fibers();
}

// Much survives the first three, and little the fourth.
Turn::Step Turn::choose_theme(Random& random) {
  static constexpr std::array themes{&Turn::grow_list, &Turn::grow_tree, &Turn::scatter, &Turn::churn,
                                     &Turn::insert,    &Turn::insert,    &Turn::watch,   &Turn::share};
  return themes[random.below(themes.size())];
}

Turn::Step Turn::choose_step(Random& random) const {
  struct Choice {
    Step step;
    std::size_t per_thousand;
  };
  static constexpr Choice choices[] = {
      {&Turn::insert, 240}, {&Turn::relink, 90},       {&Turn::cut, 15},      {&Turn::hash, 30},
      {&Turn::watch, 30},   {&Turn::churn, 20},        {&Turn::hold, 10},     {&Turn::borrow, 5},
      {&Turn::share, 50},   {&Turn::switch_fiber, 10}, {&Turn::exchange, 40},
  };
  // These cost as much as hundreds of the others, so a turn has a few however long it is.
  static constexpr std::array rare{&Turn::request_collection,
                                   &Turn::request_collection,
                                   &Turn::request_collection,
                                   &Turn::idle,
                                   &Turn::idle,
                                   &Turn::juggle,
                                   &Turn::wait,
                                   &Turn::delegate,
                                   &Turn::audit,
                                   &Turn::compute,
                                   &Turn::spin,
                                   &Turn::wake_in_collection,
                                   &Turn::mask_signals};

  if (random.one_in(12 + plan_.fuel / 66)) return rare[random.below(rare.size())];
  std::size_t roll = random.below(1000);
  for (const Choice& choice : choices) {
    if (roll < choice.per_thousand) return choice.step;
    roll -= choice.per_thousand;
  }
  return theme_;
}

void Turn::take_step() {
  Random random(seeds_.next());
  --fuel_;
  try {
    (this->*choose_step(random))(random);
  } catch (const OutOfMemory&) {
    island_.audit();
    island_.drop_anchors();
    if (++exhaustions_ >= max_exhaustions) fuel_ = 0;
  }
  plan_.poll();
}

void Turn::take_nested_steps(Random& random) {
  if (depth_ == max_depth) return;
  ++depth_;
  for (std::size_t count = random.below(30); count > 0 && fuel_ > 0; --count) take_step();
  --depth_;
}

std::size_t Turn::spend(Random& random, std::size_t most) {
  const std::size_t amount = 1 + random.below(std::max<std::size_t>(most, 1));
  fuel_ -= std::min(fuel_, amount / 4);  // work in bulk is cheaper than steps
  return amount;
}

}  // namespace tenure::model
