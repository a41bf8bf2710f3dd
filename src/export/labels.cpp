#include "export/labels.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "topo/text.hpp"
#include "xtopo/hardware.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kDomain = "amd.com/";
constexpr std::size_t kLongest = 63;  ///< Of a value, and of a name after its domain.

/// The amdgpu driver's families. The first prefix that fits counts, and "" is none that we know.
constexpr auto kFamilies =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"gfx902", "RV"},
                                                                  {"gfx909", "RV"},
                                                                  {"gfx90c", "RV"},
                                                                  {"gfx9", "AI"},
                                                                  {"gfx101", "NV"},
                                                                  {"gfx1030", "NV"},
                                                                  {"gfx1031", "NV"},
                                                                  {"gfx1032", "NV"},
                                                                  {"gfx1100", "GC_11_0_0"},
                                                                  {"gfx1101", "GC_11_0_0"},
                                                                  {"gfx1102", "GC_11_0_0"},
                                                                  {"gfx120", "GC_12_0_0"},
                                                                  {"", ""}});

/// Letters, digits, "-", "_" and ".", with a letter or digit at each end.
std::string legal(std::string text) {
  std::erase_if(text, [](char letter) { return letter == '(' || letter == ')'; });
  std::ranges::replace_if(
      text,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '-' && letter != '.';
      },
      '_');
  return std::string(trim(trim(text, "-_.").substr(0, kLongest), "-_."));
}

// These give "" for what is not known.
std::string size_text(std::optional<std::uint64_t> bytes) {
  return bytes ? cat(((*bytes >> 29) + 1) / 2, 'G') : "";
}
std::string count_text(std::optional<int> count) { return count > 0 ? cat(*count) : ""; }
std::string flag_text(std::optional<bool> flag) { return !flag ? "" : *flag ? "true" : "false"; }

Labels values_of(const Machine& machine, const Gpu& gpu) {
  const DriverFacts& driver = gpu.driver;
  const Memory memory = hardware_of(machine, gpu).memory;
  const std::optional<std::uint32_t> device = machine.pci[gpu.pci].device;
  const bool has_modes = driver.compute_partition && driver.memory_partition;
  const auto* const family = std::ranges::find_if(
      kFamilies, [&](const auto& row) { return gpu.arch->starts_with(row.first); });
  return {
      {"vram", size_text(memory.addressable)},
      {"vram-allocatable", size_text(memory.allocatable)},
      {"cu-count", count_text(gpu.sm)},
      {"simd-count", count_text(driver.simds)},
      {"device-id", device ? bare_hex(*device, 4) : ""},
      {"product-name", driver.board_name.value_or("")},
      {"compute-memory-partition",
       has_modes ? lower(cat(*driver.compute_partition, '_', *driver.memory_partition)) : ""},
      {"compute-partitioning-supported",
       flag_text(gpu.partition ? true : driver.compute_partitioning)},
      {"memory-partitioning-supported", flag_text(driver.memory_partitioning)},
      {"driver-version", driver.version.value_or("")},
      {"family", std::string(family->second)},
  };
}

}  // namespace

Labels node_labels(const Machine& machine) {
  std::map<std::string, std::map<std::string, int>> seen;
  for (const Gpu& gpu : machine.gpus) {
    if (!gpu.arch) continue;  // It is not AMD's.
    for (const auto& [name, value] : values_of(machine, gpu)) ++seen["gpu." + name][legal(value)];
  }

  Labels labels;
  std::map<std::string, int> mixed;  // Two long values may be cut to one name.
  for (const auto& [name, counts] : seen) {
    for (const auto& [value, count] : counts) {
      if (value.empty()) continue;
      if (counts.size() == 1) {
        labels[cat(kDomain, name)] = value;
      } else {
        mixed[cat(kDomain, legal(cat(name, '.', value)))] += count;
      }
    }
  }
  for (const auto& [name, count] : mixed) labels[name] = cat(count);
  return labels;
}

}  // namespace xtopo
