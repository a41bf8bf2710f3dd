// From KFD's nodes to physical GPUs. A partition's address is only an alias: sysfs may have nothing
// there, or a NIC.
#pragma once

#include <span>

#include "discover/hive.hpp"
#include "discover/kfd.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// A physical GPU.
struct Package {
  struct Part {
    const KfdNode* node;
    std::optional<int> partition;
  };

  PciAddress address;
  std::optional<std::string> path;  ///< Empty if sysfs has no PCI device there.
  DriverFacts facts;
  std::vector<Part> parts;     ///< In partition order.
  std::vector<KfdLink> links;  ///< Of the first part. The others have the same.
  /// One entry for each linked GPU: UALoE within an active pod, or else XGMI of one hop.
  std::vector<PeerLink> peer_links;
};

/// In address order. The result points into `kfd`.
std::vector<Package> find_packages(Sysfs& sysfs, const Kfd& kfd);

/// Sets the package's `peer_links`, and the `hidden_links` of its facts.
void find_peer_links(Sysfs& sysfs, const Kfd& kfd, Hives& hives, Package& package,
                     std::span<const Package> all);

}  // namespace xtopo
