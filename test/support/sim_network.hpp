// Simulated networks between hosts, as the files that describe real ones.
#pragma once

#include <string>
#include <vector>

namespace xtopo::sim {

/// "node00012"
std::string node_name(int host);
std::vector<std::string> node_names(int hosts);

/// A topology.conf with one core above "spine0", "spine1"..., and those above "leaf0", "leaf1"...
/// The hosts fill the leaves in order.
std::string three_level_conf(int hosts, int hosts_per_leaf, int leaves_per_spine);
/// What srun would put in SLURM_TOPOLOGY_ADDR for a host of that network.
std::string three_level_address(int host, int hosts_per_leaf, int leaves_per_spine);

/// A "unit" is the hosts that share a leaf on each rail. A "pod" is the units that share spines.
struct RailShape {
  int hosts = 64;
  int hosts_per_unit = 16;
  int rails = 8;
  int spines = 4;           ///< Of a pod.
  int links_per_spine = 4;  ///< From each leaf.
  int units_per_pod = 0;    ///< 0 for one pod, with no cores.
  int cores = 0;            ///< Above each spine.
  int links_per_core = 1;   ///< From each spine.
};

/// The cables of an InfiniBand network. To plant a fault, change or erase one.
struct Cabling {
  struct Port {
    std::string description;  ///< "node00012 mlx5_3"
    std::string leaf;         ///< "leaf0-3" for unit 0 and rail 3.
    std::string rate = "4xNDR";
  };
  struct Uplink {
    std::string lower;
    std::string upper;  ///< "spine0-2" for pod 0, or "core2-1" above each pod's spine 2.
    std::string rate = "4xNDR";
  };

  std::vector<Port> ports;
  std::vector<Uplink> uplinks;

  std::vector<Port>::iterator port(int host, int rail);
  /// What `ibnetdiscover` prints, with an aggregation node in each switch.
  [[nodiscard]] std::string ibnetdiscover() const;
  /// What `ibnetdiscover --ports` prints.
  [[nodiscard]] std::string ibnetdiscover_ports() const;
};

Cabling rail_optimised(const RailShape& shape = {});

}  // namespace xtopo::sim
