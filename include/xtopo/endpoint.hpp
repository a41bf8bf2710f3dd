// A port's place in the network. Every question about rails is answered from here.
//
// A rail joins the same port of every host, usually through one switch. Ports on different rails
// can talk if the switches above join them. Ports of different planes or link layers never can.
#pragma once

#include <cstdint>
#include <optional>

#include "xtopo/machine.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

struct Endpoint {
  int host = 0;  ///< Within a pod.
  NicIndex port{};
  std::optional<LinkLayer> link_layer;
  /// A hash of the `rail` that a file or plugin gives, or else of the port's name. Like hosts have
  /// the same.
  std::uint64_t rail = 0;
  std::optional<int> plane;  ///< Only a file or plugin gives one.

  bool operator==(const Endpoint&) const = default;
};

/// Whether the two ports are on one network. What is not known is no obstacle.
constexpr bool can_talk(const Endpoint& a, const Endpoint& b) {
  return (!a.link_layer || !b.link_layer || a.link_layer == b.link_layer) &&
         (!a.plane || !b.plane || a.plane == b.plane);
}

/// Whether traffic between the two ports stays on one rail.
constexpr bool on_one_rail(const Endpoint& a, const Endpoint& b) {
  return a.rail == b.rail && can_talk(a, b);
}

}  // namespace xtopo
#pragma GCC visibility pop
