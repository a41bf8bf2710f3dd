// Every hop that a ring could make. A ring passes through all partitions of a GPU before it leaves,
// so only physical GPUs are planned. They are in address order, which is why numbering cannot
// change a plan.
#pragma once

#include <vector>

#include "xtopo/plan.hpp"

namespace xtopo {

class HopTable {
 public:
  explicit HopTable(const Paths& paths);

  /// Each physical GPU's partitions, in the order that a ring visits them.
  [[nodiscard]] const std::vector<Partitions>& gpus() const { return gpus_; }
  /// Empty if the job has one host.
  [[nodiscard]] const std::vector<NicIndex>& nics() const { return nics_; }

  // These take positions in gpus() and nics().
  [[nodiscard]] const Path& between(std::size_t from, std::size_t to) const {
    return between_[from * gpus_.size() + to];
  }
  [[nodiscard]] const Path& entry(std::size_t nic, std::size_t gpu) const {
    return entries_[nic * gpus_.size() + gpu];
  }
  [[nodiscard]] const Path& exit(std::size_t gpu, std::size_t nic) const {
    return exits_[nic * gpus_.size() + gpu];
  }
  /// The links from a GPU's first partition to its last: none, unless P2P is off.
  [[nodiscard]] const std::vector<LinkId>& inside(std::size_t gpu) const {
    return between(gpu, gpu).links;
  }

 private:
  std::vector<Partitions> gpus_;
  std::vector<NicIndex> nics_;
  std::vector<Path> between_;
  std::vector<Path> entries_;
  std::vector<Path> exits_;
};

/// In a job whose ranks have different NICs, moves a partition that has each NIC to that end of the
/// ring. With one physical GPU the order is fixed, as both ends might need the same partition.
void put_nic_users_at_ends(const Paths& paths, Channel& ring);

}  // namespace xtopo
