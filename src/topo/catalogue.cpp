#include "topo/catalogue.hpp"

#include <algorithm>

#include "topo/pci.hpp"

namespace xtopo {
namespace {

constexpr Board kBridged{4, 3, true};
constexpr Board kDiePairs{8, 3};
constexpr Board kMeshOf4{4, 3};
constexpr Board kMeshOf8{8, 7};

// Ids are from libdrm's amdgpu.ids, the rest from AMD's ROCm GPU specifications. A row for an MI250
// or MI250X is one of the board's two dies, each of which is a PCI device.
constexpr auto kProducts = std::to_array<Product>({
    {"AMD Instinct MI100", {0x738c}, 120, 32, {1229}, kBridged},
    {"AMD Instinct MI210", {0x740f}, 104, 64, {1638}, kBridged},
    {"AMD Instinct MI250", {0x740c}, 104, 64, {1638}, kDiePairs},
    {"AMD Instinct MI250X", {0x7408, 0x740c}, 110, 64, {1638}, kDiePairs},
    {"AMD Instinct MI300A", {0x74a0, 0x74b4}, 228, 128, {5325}, kMeshOf4},
    {"AMD Instinct MI300X", {0x74a1, 0x74b5}, 304, 192, {5325}, kMeshOf8},
    {"AMD Instinct MI308X", {0x74a2, 0x74b6}, 80, 192, {5325}, kMeshOf8},
    {"AMD Instinct MI325X", {0x74a5, 0x74b9}, 304, 256, {6000}, kMeshOf8},
    {"AMD Instinct MI350X", {0x75a0, 0x75b0}, 256, 288, {8000}, kMeshOf8},
    {"AMD Instinct MI355X", {0x75a3, 0x75b3}, 256, 288, {8000}, kMeshOf8},
    {"AMD Radeon RX 9070 XT", {0x7550}, 64, 16, {640}, {}},
});

}  // namespace

const Product* product_of(const Machine& machine, const Gpu& gpu) {
  const PciDevice& pci = machine.pci[gpu.pci];
  const std::uint32_t device = pci.device.value_or(0);
  const int units = gpu.sm.value_or(0);
  if (pci.vendor.value_or(kAmdVendor) != kAmdVendor || device == 0 || units <= 0) return nullptr;

  const bool is_part = gpu.partition || gpu.lone_partition;
  const auto* const found = std::ranges::find_if(kProducts, [&](const Product& product) {
    const int parts = product.compute_units / units;
    return std::ranges::count(product.device_ids, device) > 0 &&
           parts * units == product.compute_units && parts <= (is_part ? kMaxPartitions : 1);
  });
  return found == kProducts.end() ? nullptr : found;
}

}  // namespace xtopo
