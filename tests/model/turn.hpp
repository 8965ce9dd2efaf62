// What one thread does to one island in one round: random steps until its fuel is spent.
//
// Each step has a seed of its own. So the steps follow from the turn's seed, even though what they find
// depends on when collections clear weak edges and when memory runs out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>

#include "embedding/fiber.hpp"
#include "model/commons.hpp"
#include "model/island.hpp"
#include "model/plan.hpp"

namespace tenure::model {

class Turn {
 public:
  Turn(const Plan& plan, Island& island, Commons& commons, std::uint64_t seed, std::size_t fuel);

  void run();

 private:
  using Step = void (Turn::*)(Random&);

  // ---- Choosing steps (turn.cpp) ----

  static Step choose_theme(Random& random);
  Step choose_step(Random& random) const;
  void take_step();
  void take_nested_steps(Random& random);
  // Returns a number from 1 to `most`.
  std::size_t spend(Random& random, std::size_t most);

  // ---- Steps on the graph (graph_steps.cpp) ----

  Root<Vertex> pick(Random& random);
  Root<Vertex> wander(Root<Vertex> vertex, Random& random);
  void attach(const Root<Vertex>& vertex, Random& random);
  Root<Vertex> build_tree(std::size_t size);

  void insert(Random& random);
  void relink(Random& random);
  void cut(Random& random);
  void hash(Random& random);
  void watch(Random& random);
  void grow_list(Random& random);
  void grow_tree(Random& random);
  void scatter(Random& random);
  void churn(Random& random);
  void audit(Random& random);
  void request_collection(Random& random);
  static bool young_collection_keeps_garbage(Random& random, bool awaits_cleanup);

  // ---- Steps that work against a concurrent collection (concurrent_steps.cpp) ----

  void swap_edges(Holder& left, Holder& right, Random& random);
  void juggle_one(Vertex& strong, Vertex& weak, Random& random);

  void idle(Random& random);
  void exchange(Random& random);
  void juggle(Random& random);

  // ---- Steps with stacks and threads (thread_steps.cpp) ----

  void hold(Random& random);
  void borrow(Random& random);
  void switch_fiber(Random& random);
  void finish_fibers();
  void share(Random& random);
  void wait(Random& random);
  void delegate(Random& random);

  // ---- Steps that give the collector no help (unannotated_steps.cpp) ----

  void compute(Random& random);
  void spin(Random& random);
  void wake_in_collection(Random& random);
  void mask_signals(Random& random);

  const Plan& plan_;
  Island& island_;
  Commons& commons_;
  Random seeds_;
  const Step theme_;  // about half of all steps
  const bool requests_collections_;
  std::size_t fuel_;
  std::size_t depth_ = 0;
  std::size_t exhaustions_ = 0;
  std::list<test::Fiber> fibers_;
  bool is_delegate_ = false;
  bool is_ending_ = false;
};

}  // namespace tenure::model
