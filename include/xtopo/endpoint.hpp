// A port's place in the network. Every question about rails is answered from here.
//
// A rail joins the same adapter of every host, usually through one switch. An adapter with several
// ports has each in a plane of its own.
#pragma once

#include <cstdint>

#include "xtopo/machine.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

struct Endpoint {
  int host = 0;  ///< Within a pod.
  NicIndex port{};
  /// A hash of the `rail` that a file or plugin gives, or else of the adapter's name. Like hosts
  /// have the same.
  std::uint64_t rail = 0;
  /// The `plane` that a file or plugin gives, or else the port's number.
  int plane = 0;
};

/// Whether traffic between the two ports stays on one rail.
constexpr bool on_one_rail(const Endpoint& a, const Endpoint& b) {
  return a.rail == b.rail && a.plane == b.plane;
}

}  // namespace xtopo
#pragma GCC visibility pop
