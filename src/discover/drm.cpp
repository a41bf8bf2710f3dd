#include "discover/drm.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "discover/pci_tree.hpp"
#include "discover/ualink.hpp"

namespace xtopo {
namespace {

/// A row of hex bytes, which must have one for each member of the hive.
std::optional<std::vector<int>> read_row(Sysfs& sysfs, const std::string& path,
                                         std::size_t members) {
  return sysfs.parsed(path, [&](std::string_view text) -> std::optional<std::vector<int>> {
    std::vector<int> row;
    for (const std::string_view word : words(text)) {
      const std::optional<std::uint8_t> value = parse_integer<std::uint8_t>(word, 16);
      if (!value) return {};
      row.push_back(*value);
    }
    if (row.size() != members) return {};
    return row;
  });
}

std::optional<std::string> read_mode(Sysfs& sysfs, const std::string& path) {
  const std::optional<std::string> mode = sysfs.parsed(path, [](std::string_view text) {
    const bool is_word =
        !text.empty() && text.size() <= 16 &&
        text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
    return is_word ? std::optional<std::string>(text) : std::nullopt;
  });
  return mode == "UNKNOWN" ? std::nullopt : mode;
}

}  // namespace

std::optional<int> card_beside_render_node(Sysfs& sysfs, int minor) {
  const std::string nodes = cat("/sys/class/drm/renderD", minor, "/device/drm");
  for (const int card : sysfs.list_numbered(nodes, "card")) {
    if (sysfs.exists(cat(nodes, "/card", card))) return card;
  }
  return {};
}

std::optional<std::string> pci_behind_render_node(Sysfs& sysfs, int minor) {
  std::optional<std::string> path = sysfs.resolve(cat("/sys/class/drm/renderD", minor, "/device"));
  return path && address_in(*path) ? path : std::nullopt;
}

DriverFacts read_driver_facts(Sysfs& sysfs, const std::string& path) {
  DriverFacts facts;
  facts.compute_partition = read_mode(sysfs, path + "/current_compute_partition");
  facts.memory_partition = read_mode(sysfs, path + "/current_memory_partition");
  // The driver leaves these files out exactly when the mode cannot be switched.
  facts.compute_partitioning = sysfs.exists(path + "/available_compute_partition");
  facts.memory_partitioning = sysfs.exists(path + "/available_memory_partition");
  // Many boards leave it empty, which Sysfs::text would report.
  facts.board_name = sysfs.parsed(path + "/product_name", [](std::string_view text) {
    return printable(text) == text ? std::optional<std::string>(text) : std::nullopt;
  });
  if (facts.board_name && facts.board_name->empty()) facts.board_name.reset();
  facts.version = sysfs.text(path + "/driver/module/version");
  if (const auto bytes = sysfs.number<std::uint64_t>(path + "/mem_info_vram_total"); bytes > 0U)
    facts.vram_bytes = bytes;
  facts.fabric = read_fabric(sysfs, path + "/ualink");
  return facts;
}

std::map<PciAddress, int> read_hive_links(Sysfs& sysfs, const std::string& path) {
  const std::string hive = path + "/xgmi_hive_info";
  const std::vector<int> members = sysfs.list_numbered(hive, "node");
  if (members.empty()) return {};
  auto counts = read_row(sysfs, path + "/xgmi_num_links", members.size());
  // Before MI200 the driver never asks the firmware, and leaves every count at zero.
  if (counts && std::ranges::max(*counts) == 0) counts.reset();
  const auto hops = read_row(sysfs, path + "/xgmi_num_hops", members.size());

  std::map<PciAddress, int> links;
  for (std::size_t column = 0; column < members.size(); ++column) {
    const std::optional<PciAddress> member =
        address_in(sysfs.follow(cat(hive, "/node", members[column])).value_or(""));
    // The top bits of a hop count give the link's generation.
    const bool distant = hops && ((*hops)[column] & 7) > 1;
    if (member && (counts || distant)) links[*member] = counts && !distant ? (*counts)[column] : 0;
  }
  return links;
}

}  // namespace xtopo
