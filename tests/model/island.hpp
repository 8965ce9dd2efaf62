// A graph and its shadow, changed in step by one thread at a time.
//
// The model does not know when collections run. It relies on this instead: once a collection has cleared a
// weak pointer to a vertex or selected its finalizer, the program cannot get at that vertex until it takes in
// what finalizers revived. So whatever is strongly reachable before that has never been found dead.
#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <set>
#include <vector>

#include <tenure/make.hpp>

#include "model/anchors.hpp"
#include "model/kinds.hpp"
#include "model/plan.hpp"
#include "model/shadow.hpp"

namespace tenure::model {

class Island {
 public:
  // A Root that the shadow knows about, wherever it lives.
  class Hold {
   public:
    Hold(Island& island, const Root<Vertex>& vertex)
        : vertex(vertex), held_(island.shadow_.held), entry_(held_.insert(vertex->id)) {}
    ~Hold() { held_.erase(entry_); }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

    const Root<Vertex> vertex;

   private:
    std::multiset<Id>& held_;
    std::multiset<Id>::iterator entry_;
  };

  explicit Island(const Plan& plan) : anchors(Shadow::anchors, plan.has_root_source), plan_(plan) {
    shadow_.add(anchors);
  }

  // ---- Changes (island.cpp). Those that allocate may throw OutOfMemory. ----

  Root<Vertex> add_pair();
  Root<Vertex> add_table(std::size_t degree);
  Root<Vertex> add_weak_table(std::size_t degree, Random& random);
  Root<Vertex> add_any(Random& random);

  // Checks what it finds. A weak edge may give null.
  Root<Vertex> follow(Holder& holder, std::size_t edge);
  void link(Holder& holder, std::size_t edge, const Root<Vertex>& target);

  void check_identity_hash(const Vertex& vertex);

  // Asks to hear of its death, from a cleaner or a reference.
  void watch(const Root<Vertex>& vertex, Random& random);
  void drain_queue();

  // Ends the island's hold on revived vertices, after linking a few of them to anchors.
  void release_revived(Random& random);
  void drop_anchors();

  // ---- Checks (audit.cpp) ----

  // Nothing live was lost or changed. Other threads may collect meanwhile.
  void audit();

  // The rest need all other threads at rest and cleanup awaited. These two come before and after a
  // collect_clearing_soft(). The second returns whether that ran finalizers or cleared references.
  void begin_settling();
  bool check_collection();
  // The same after collections that may have left garbage.
  bool check_inexact_collections();

  // After a collection for which check_collection() was false, everything dead has been notified.
  void end_settling();
  void check_empty() const;

  Anchors anchors;

 private:
  enum class Clearing : std::uint8_t { optional, required };

  Root<Vertex> enter(const Root<Vertex>& vertex);

  void compare_graphs(Clearing clearing);
  Root<Vertex> compare_edge(Holder& holder, std::size_t edge, Clearing clearing);
  void check_no_early_notice() const;
  bool take_stock(Clearing clearing);

  const Plan& plan_;
  Shadow shadow_;
  std::vector<bool> live_;  // by id: strongly reachable when the current check began

  std::deque<Notice> notices_;  // kept for good, to catch one that fires again
  std::vector<Notice*> open_notices_;
  std::list<Hold> revived_;

  Root<ReferenceQueue> queue_ = make<ReferenceQueue>();
  Root<Attachments> attachments_ = make<Attachments>();
};

}  // namespace tenure::model
