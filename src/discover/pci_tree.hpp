// Grows a Machine's PCI tree from sysfs, one device and its ancestors at a time. It also reads a
// device's uplink: its speed, its width, and ACS at the port above it.
#pragma once

#include <map>

#include "discover/sysfs.hpp"
#include "topo/pci.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

class PciTree {
 public:
  /// `model` is the Cpu that is copied for any NUMA node that a device names but sysfs does not
  /// list.
  PciTree(Sysfs& sysfs, Machine& machine, Cpu model)
      : sysfs_(sysfs), machine_(machine), model_(std::move(model)) {}

  /// An endpoint to add.
  struct Leaf {
    std::string path;                   ///< It has no links in it.
    std::optional<int> numa_hint = {};  ///< The last resort for its NUMA node.
    bool narrows_when_idle = false;
  };

  PciIndex add(const Leaf& leaf) { return add_below(leaf.path, leaf, 0); }
  /// Adds a device of which sysfs has nothing, directly under its NUMA node.
  PciIndex add_unlisted(PciAddress address, std::optional<int> numa);
  /// Finds a NUMA node, or adds it.
  CpuIndex cpu(int numa);
  /// Marks the devices whose peer traffic ACS redirects. Call it when all have been added.
  void read_acs();
  /// Marks the links that run below their full speed. Call it when the machine has its NICs.
  void read_speeds();
  /// Joins the ports of a Broadcom switch that is divided among CPUs. Call it when all devices have
  /// been added.
  void read_switch_links(const Settings& settings);

 private:
  PciIndex add_below(const std::string& path, const Leaf& leaf, std::size_t depth);
  PciDevice read_device(const std::string& path);
  std::optional<int> read_numa(const std::string& path);
  int find_numa(const std::string& leaf, std::optional<int> hint);

  Sysfs& sysfs_;
  Machine& machine_;
  Cpu model_;
  std::map<std::string, PciIndex> by_path_;
};

/// The address that ends a path, if one does.
std::optional<PciAddress> address_in(std::string_view path);
/// The link-free path of the device at an address.
std::optional<std::string> pci_path(Sysfs& sysfs, PciAddress address);

/// The lanes that one device reports, or 0. `which` is "max" or "current".
int read_width(Sysfs& sysfs, const std::string& path, std::string_view which);
/// The same for its GT/s.
double read_speed(Sysfs& sysfs, const std::string& path, std::string_view which);
/// Whether the device is still listed, and no longer answers.
bool has_left_the_bus(Sysfs& sysfs, const std::string& path);
/// What both a device and its port can do.
PciLink read_capability(Sysfs& sysfs, const std::string& path);

/// The path of the port above a device, or the device's own if there is none.
std::string port_above(const std::string& path);

// `config` is PCI configuration space, of which only root may read more than 64 bytes.

/// Whether the port sends peer traffic up to the CPU. Empty if `config` is cut short.
std::optional<bool> acs_redirects(std::string_view config);

/// A configuration space of the same length, for which acs_redirects() gives the same answer. It
/// keeps nothing else, since the real one may hold a serial number.
std::string with_only_acs(std::string_view config);

}  // namespace xtopo
