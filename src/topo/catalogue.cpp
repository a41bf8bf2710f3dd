#include "topo/catalogue.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "topo/architecture.hpp"
#include "topo/pci.hpp"

namespace xtopo {
namespace {

constexpr Board kBridgedRing{4, 2, true};
constexpr Board kBridged{4, 3, true};
constexpr Board kDiePairs{8, 3};
constexpr Board kMeshOf4{4, 3};
constexpr Board kMeshOf8{8, 7};
constexpr PciLink kGen4{16, 16};
constexpr PciLink kGen5{32, 16};

// Ids are from libdrm's amdgpu.ids and AMD's host driver, the rest from AMD's ROCm GPU
// specifications. A row for an MI250 or MI250X is one of the board's two dies, each of which is a
// PCI device.
constexpr auto kProducts = std::to_array<Product>({
    {"AMD Instinct MI50", {0x66a1}, {}, 60, 16, {1024}, kBridgedRing, kGen4},
    {"AMD Instinct MI60", {0x66a1}, {}, 64, 32, {1024}, kBridgedRing, kGen4},
    {"AMD Instinct MI100", {0x738c, 0x738e}, {}, 120, 32, {1229}, kBridged, kGen4},
    {"AMD Instinct MI210", {0x740f}, {0x7410}, 104, 64, {1638}, kBridged, kGen4},
    {"AMD Instinct MI250", {0x740c}, {}, 104, 64, {1638}, kDiePairs, kGen4},
    {"AMD Instinct MI250X", {0x7408, 0x740c}, {0x7410}, 110, 64, {1638}, kDiePairs, kGen4},
    {"AMD Instinct MI300A", {0x74a0}, {0x74b4}, 228, 128, {5325}, kMeshOf4, {}, 6},
    {"AMD Instinct MI300X",
     {0x74a1, 0x74a9},
     {0x74b5, 0x74bd},
     304,
     192,
     {5325},
     kMeshOf8,
     kGen5,
     8},
    {"AMD Instinct MI308X",
     {0x74a2, 0x74a8},
     {0x74b6, 0x74bc},
     80,
     192,
     {5325},
     kMeshOf8,
     kGen5,
     4},
    {"AMD Instinct MI325X", {0x74a5}, {0x74b9}, 304, 256, {6000}, kMeshOf8, kGen5, 8},
    {"AMD Instinct MI350P", {0x75a8}, {0x75b8}, 128, 144, {4000}, {}, kGen5, 4},
    {"AMD Instinct MI350X", {0x75a0}, {0x75b0}, 256, 288, {8000}, kMeshOf8, kGen5, 8},
    {"AMD Instinct MI355X", {0x75a3}, {0x75b3}, 256, 288, {8000}, kMeshOf8, kGen5, 8},
    // The MI455X's figures are second-hand, from descriptions of the Helios rack.
    {"AMD Instinct MI455X", {0x75c7, 0x75c1}, {}, 256, 432, {23347}, {}, {}, 8, {1800}},
    {"AMD Radeon RX 9070 XT", {0x7550}, {}, 64, 16, {640}, {}},
});

std::optional<Bandwidth> bandwidth_from_clock(const Gpu& gpu) {
  const int transfers = architecture_of(gpu).memory_transfers;
  if (transfers == 0 || !gpu.driver.memory_mhz || !gpu.driver.memory_bits) return {};
  return Bandwidth{static_cast<double>(*gpu.driver.memory_mhz) * *gpu.driver.memory_bits *
                   transfers / 8000};
}

/// The ratio of the product's compute units to this GPU's or partition's.
unsigned partitions_of(const Gpu& gpu, const Product* product) {
  return product == nullptr ? 1 : product->compute_units / compute_units_of(gpu).value();
}

bool is_whole(const Gpu& gpu, const Product* product) {
  return !gpu.partition && partitions_of(gpu, product) == 1;
}

std::optional<std::uint64_t> physical_bytes(const Gpu& gpu, const Product* product) {
  const std::optional<std::uint64_t> reported = gpu.driver.vram_bytes;
  if (product == nullptr) return reported || gpu.partition ? reported : gpu.driver.quota_bytes;
  // Whether a partitioned GPU's total is always the whole GPU's is unconfirmed.
  const std::uint64_t nominal = product->gib << 30;
  return reported && (is_whole(gpu, product) || *reported > nominal / 2) ? *reported : nominal;
}

/// The n of NPSn.
std::optional<unsigned> memory_partitions(const Machine& machine, const Gpu& gpu,
                                          const Product* product) {
  const std::string mode = gpu.driver.memory_partition.value_or("");
  if (const auto count =
          mode.starts_with("NPS") ? parse_integer<unsigned>(mode.substr(3)) : std::nullopt;
      count > 0U)
    return count;
  if (is_whole(gpu, product)) return 1;

  // Partitions that share memory have equal quotas. So if 2k and 2k + 1 do not, none share.
  const unsigned count = partitions_of(gpu, product);
  std::array<std::optional<std::uint64_t>, kMaxPartitions> quotas;
  for (const Gpu& sibling : machine.gpus) {
    if (sibling.pci == gpu.pci)
      quotas.at(sibling.partition.value_or(0)) = sibling.driver.quota_bytes;
  }
  for (unsigned i = 1; std::has_single_bit(count) && i < count; i += 2) {
    if (quotas.at(i - 1) && quotas.at(i) && quotas.at(i - 1) != quotas.at(i)) return count;
  }
  return {};
}

}  // namespace

const Product* product_of(const Machine& machine, const Gpu& gpu) {
  const PciDevice& pci = machine.pci[gpu.pci];
  const std::uint32_t device = pci.device.value_or(0);
  const int units = compute_units_of(gpu).value_or(0);
  if (pci.vendor.value_or(kAmdVendor) != kAmdVendor || device == 0 || units <= 0) return nullptr;

  const bool is_part = gpu.partition || gpu.lone_partition || is_virtual_function(device);
  const auto* const found = std::ranges::find_if(kProducts, [&](const Product& product) {
    const int parts = product.compute_units / units;
    return std::ranges::count(product.device_ids, device) +
                   std::ranges::count(product.virtual_function_ids, device) >
               0 &&
           parts * units == product.compute_units && parts <= (is_part ? kMaxPartitions : 1);
  });
  return found == kProducts.end() ? nullptr : found;
}

std::optional<Bandwidth> fabric_port_of(std::optional<std::uint32_t> device_id) {
  for (const Product& product : kProducts) {
    if (product.fabric > Bandwidth{} && std::ranges::count(product.device_ids, device_id) > 0)
      return product.fabric;
  }
  return {};
}

int dies_with(int compute_units) {
  const auto* const product = std::ranges::find(kProducts, compute_units, &Product::compute_units);
  return product != kProducts.end() ? product->dies : 0;
}

bool is_catalogued(std::optional<std::uint32_t> device_id) {
  return device_id > 0U && std::ranges::any_of(kProducts, [&](const Product& product) {
           return std::ranges::count(product.device_ids, *device_id) > 0;
         });
}

bool is_virtual_function(std::optional<std::uint32_t> device_id) {
  return device_id > 0U && std::ranges::any_of(kProducts, [&](const Product& product) {
           return std::ranges::count(product.virtual_function_ids, *device_id) > 0;
         });
}

Hardware hardware_of(const Machine& machine, const Gpu& gpu) {
  const Product* const product = product_of(machine, gpu);
  Hardware hardware{gpu.driver.board_name, bandwidth_from_clock(gpu), {}};
  if (product != nullptr) {
    hardware.product = product->name;
    hardware.memory_bandwidth = product->memory;
  }
  Memory& memory = hardware.memory;
  memory.allocatable = gpu.driver.quota_bytes;
  // An APU's own total is only what the firmware sets aside for it. It allocates system memory.
  if (architecture_of(gpu).integrated) {
    memory.physical = memory.addressable = gpu.driver.quota_bytes;
    return hardware;
  }
  // A slice of a GPU has only its share, whatever the modes of the GPU are.
  if (is_virtual_function(machine.pci[gpu.pci].device) && !gpu.partition && product != nullptr) {
    memory.physical = memory.addressable =
        gpu.driver.vram_bytes.value_or((product->gib << 30) / partitions_of(gpu, product));
    return hardware;
  }
  memory.physical = physical_bytes(gpu, product);
  if (const std::optional<unsigned> count = memory_partitions(machine, gpu, product);
      count && memory.physical)
    memory.addressable = *memory.physical / *count;
  return hardware;
}

}  // namespace xtopo
