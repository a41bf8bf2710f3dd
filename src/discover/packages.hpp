// From KFD's nodes to physical GPUs and the links between them. A partition's address is only an
// alias: sysfs may have nothing there, or a NIC.
#pragma once

#include <map>

#include "discover/drm.hpp"
#include "discover/kfd.hpp"
#include "discover/sysfs.hpp"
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

/// The XGMI links between the GPUs of a hive: those that the driver found when it loaded, less
/// those that have gone down since.
class Hives {
 public:
  explicit Hives(Sysfs& sysfs) : sysfs_(sysfs) {}

  /// The number of working direct links from the GPU at `path` to each member of its hive, which
  /// may be 0. Empty if the driver does not say. Members that a container hides are included.
  std::map<PciAddress, int> working_links(const std::string& path);
  /// Records in `gpu`, which is at `path`, the width and speed of its links if they are not full.
  void note_slow_links(const std::string& path, Gpu& gpu);

 private:
  struct Member {
    std::vector<std::string> peers;  ///< The paths of the hive's members, itself too.
    std::vector<int> links;          ///< By peer, as the driver found them. -1 if it does not say.
    XgmiMetrics metrics;
    /// How many of those links have no port that is up. Empty if the status cannot be trusted.
    std::optional<int> lost;
  };

  const Member& member(const std::string& path);
  std::vector<std::string> hive_of(const std::string& path);
  /// By peer, how many of a member's links are down.
  std::vector<int> down_links(const std::string& path);

  Sysfs& sysfs_;
  std::map<std::string, Member> members_;
};

}  // namespace xtopo
