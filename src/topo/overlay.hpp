#pragma once

#include <map>

#include "xtopo/machine.hpp"

namespace xtopo {

/// Lays a topology file over a machine, as NCCL_TOPO_FILE does. The file's placement and values
/// win, gaps are filled from the machine, and devices that the machine lacks are dropped. Which
/// GPUs there are, and their dev and rank, is always the machine's. Throws Error if either has
/// several hosts.
Machine overlay(const Machine& machine, const Machine& file);

/// Finds the devices of a machine in an override file.
class FileIndex {
 public:
  explicit FileIndex(const Machine& file);

  /// The first `<pci>` with this address.
  [[nodiscard]] std::optional<PciIndex> pci(PciAddress address) const;
  /// By address and partition. RCCL goes by dev, which differs between containers.
  [[nodiscard]] const Gpu* gpu(const Machine& machine, const Gpu& gpu) const;
  /// By name, as in RCCL, which may be part of a merged name. Among namesakes, by port.
  [[nodiscard]] const Nic* nic(const Nic& nic) const;

 private:
  const Machine& file_;
  std::map<PciAddress, PciIndex> pci_;
};

}  // namespace xtopo
