// From KFD's nodes to physical GPUs. A partition's address is only an alias: sysfs may have nothing
// there, or a NIC.
#pragma once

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
};

/// In address order. The result points into `kfd`.
std::vector<Package> find_packages(Sysfs& sysfs, const Kfd& kfd);

}  // namespace xtopo
