#include "topo/catalogue.hpp"

#include <array>
#include <bit>

#include "base/text.hpp"
#include "topo/architecture.hpp"

namespace xtopo {
namespace {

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
