#include <tenure/root_source.hpp>

#include <stdexcept>
#include <utility>

#include "roots/root_set.hpp"

namespace tenure {

RootSource::RootSource(std::string name, std::function<void(Tracer&)> trace) {
  if (!trace) throw std::invalid_argument("tenure::RootSource: the callback is empty");
  registration_ = std::make_unique<Registration>(Registration{std::move(name), std::move(trace)});
  internal::RootSet::get().add_source(internal::RuntimeCall(), *registration_);
}

RootSource::~RootSource() { internal::RootSet::get().remove_source(internal::RuntimeCall(), *registration_); }

}  // namespace tenure
