// How the devices of a machine are found in an override file.
#pragma once

#include <map>

#include "xtopo/machine.hpp"

namespace xtopo {

class FileIndex {
 public:
  explicit FileIndex(const Machine& file);

  /// The first `<pci>` with this address.
  [[nodiscard]] std::optional<std::size_t> pci(PciAddress address) const;
  /// By address and partition. RCCL goes by dev, which differs between containers.
  [[nodiscard]] const Gpu* gpu(const Machine& machine, const Gpu& gpu) const;
  /// By name, as in RCCL, and by port if the file gives one.
  [[nodiscard]] const Nic* nic(const Nic& nic) const;

 private:
  const Machine& file_;
  std::map<PciAddress, std::size_t> pci_;
};

}  // namespace xtopo
