// The process's CollectionListeners.
#pragma once

#include <cstdint>
#include <optional>

#include <tenure/stats.hpp>

namespace tenure::internal {

// An event, and who was listening when it happened.
struct Notice {
  CollectionEvent event;
  std::uint64_t newest_listener;
};

// Empty if nobody is listening.
std::optional<Notice> notice_for(const CollectionEvent& event);

// Runs the program's code, so never inside a RuntimeCall.
void deliver(const Notice& notice);

void unlock_listeners_after_fork();

}  // namespace tenure::internal
