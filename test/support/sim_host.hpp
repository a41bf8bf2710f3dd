// Builds the sysfs of an imaginary host, so that a test reads as "this machine, this answer".
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "capture/memory_source.hpp"
#include "xtopo/ids.hpp"

namespace xtopo::sim {

struct Model {
  unsigned device;
  int gfx;
  int compute_units;
  std::uint64_t gib;
  int memory_mhz;
  int memory_bits;
  const char* name;
  bool partitionable;
  int gt_per_s = 32;
  bool is_apu = false;
};

inline constexpr Model kMi210{0x740f, 90010, 104, 64, 1600, 4096, "AMD Instinct MI210", false, 16};
inline constexpr Model kMi250x{0x740c, 90010, 110, 64, 1600, 4096, "AMD Instinct MI250X/MI250",
                               false,  16};
inline constexpr Model kMi300x{0x74a1, 90402, 304, 192, 1300, 8192, "AMD Instinct MI300X OAM",
                               true};
inline constexpr Model kMi300a{0x74a0, 90402, 228, 128, 1300, 8192, "", true, 32, true};
inline constexpr Model kMi355x{0x75a3, 90500, 256, 288, 2000, 8192, "AMD Instinct MI355 OAM", true};
inline constexpr Model kGfx1250{0x75c7, 120500, 192, 432, 2000, 8192, "", true};
inline constexpr Model kMi455x{0x75c1, 120500, 256, 432, 2000, 8192, "", true, 64};
inline constexpr Model kRx9070xt{0x7550, 120001, 64, 16, 1258, 256, "", false};

struct Gpu {
  std::string address;
  std::vector<std::string> switches = {};  ///< From the CPU down.
  int numa = 0;
  int partitions = 1;
  Model model = kMi300x;
  int nps = 1;
};

struct Nic {
  std::string name;  ///< An "mlx" or "bnxt" name makes it RDMA. With none, it has no interface.
  std::string address;
  std::vector<std::string> switches = {};
  int numa = 0;
  int gigabits = 400;
};

struct Host {
  std::vector<Gpu> gpus = {};  ///< In KFD's order.
  std::vector<Nic> nics = {};
  std::map<std::pair<std::size_t, std::size_t>, int> links =
      {};                   ///< XGMI, between `gpus`, lower first.
  std::string fabric = {};  ///< The UALoE state. Empty for no UALoE.
  int vpod_id = 1;
  int numa_nodes = 2;
  bool intel = false;
  bool peer_memory = true;
  std::string name = "node17.example.org";

  /// Links every pair of GPUs once.
  Host& mesh();
  [[nodiscard]] MemorySource files() const;
};

/// The path of a PCI device in `files`.
std::string pci_path(const MemorySource& files, const std::string& address);
/// KFD numbers the NUMA nodes first, then each GPU's partitions.
std::string kfd_node(int node);
/// Makes a node's files fail as they do under a device cgroup.
void deny(MemorySource& files, int node);
/// Removes a file, or a directory and all in it.
void remove(MemorySource& files, const std::string& path);

/// Writes a little-endian number into a binary table, and fills any gap before it with 0xff.
void put_number(std::string& table, std::size_t offset, std::uint64_t value, std::size_t bytes);
using PortStatuses = std::array<std::uint16_t, 8>;
/// Version 1.7 of amdgpu's `gpu_metrics`, with only the XGMI fields set.
std::string metrics_table(const PortStatuses& status, int width = 16, int gbit_per_s = 32);

/// Adds the device nodes, and the files that only the ROCm runtime reads.
void add_runtime_files(MemorySource& files);
void write_tree(const MemorySource& files, const std::string& directory);

/// GPUs on buses 15, 25, ..., in a full mesh, each sharing a switch with its own NIC.
Host mesh_node(int gpus = 8, int partitions = 1, Model model = kMi300x);
Host mi250x_node();
Host mi300a_node();
Host gfx1250_dpx_node();
/// One of the 18 trays of a rack.
Host mi455x_tray();
Host pcie_box();

/// The machines in topo_files/, by file name.
std::map<std::string, Host> samples();
/// Those of them that have no fault.
std::map<std::string, Host> healthy_samples();

}  // namespace xtopo::sim
