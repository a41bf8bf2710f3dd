// The switches and cables between hosts, as a network file gives them, and the limits that they
// set.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "xtopo/ids.hpp"
#include "xtopo/index.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

enum class SwitchIndex : std::uint32_t {};
enum class NetworkHostIndex : std::uint32_t {};

template <typename T>
using BySwitch = IndexedVector<SwitchIndex, T>;
template <typename T>
using ByNetworkHost = IndexedVector<NetworkHostIndex, T>;

/// Names are the file's own text, and may hold control characters.
struct Network {
  struct Switch {
    std::string name;
    int level = 0;          ///< 0 for a leaf.
    int unnamed_ports = 0;  ///< Ports whose adapters do not name their host.
  };
  struct Port {
    SwitchIndex leaf{};
    std::string adapter = {};  ///< "mlx5_0", or "mlx5_0:2" for a second port. Empty if not known.
    std::optional<Bandwidth> rate = {};
  };
  struct Host {
    std::string name;
    std::vector<Port> ports = {};
  };
  /// One link between switches. The level of `lower` is at most that of `upper`.
  struct Uplink {
    SwitchIndex lower{};
    SwitchIndex upper{};
    std::optional<Bandwidth> rate = {};
  };

  /// Slurm's blocks and rings are held as leaves. Their files do not describe what joins them. A
  /// ring's hosts are listed in the ring's order.
  enum class Shape { switches, blocks, rings };

  std::string file;
  Shape shape = Shape::switches;
  /// Whether each port and uplink is a real cable. Otherwise they give only the hierarchy.
  bool lists_cables = false;
  BySwitch<Switch> switches;
  ByNetworkHost<Host> hosts;
  std::vector<Uplink> uplinks;
  /// If a what-if change has been made to the network, the change and what the network was before.
  std::string change;
  std::shared_ptr<const Network> unchanged;
};

struct UplinkLimit {
  Bandwidth per_host;  ///< The most that each host can send to other hosts, over all its ports.
  /// The printable name of the switch whose uplinks saturate, or of several that share the load.
  std::string limited_by;
  Bandwidth capacity;  ///< The total rate of those uplinks.
};

/// A limit is empty if the network has no rates, or the job's data does not use those links. A pod
/// counts as one host.
struct NetworkRating {
  std::optional<UplinkLimit> ring = {};
  std::optional<UplinkLimit> all_to_all = {};
  std::optional<UplinkLimit> all_to_all_on_rails = {};
  std::optional<Bandwidth> slowest_host = {};  ///< The lowest total line rate of any host.
};

}  // namespace xtopo
#pragma GCC visibility pop
