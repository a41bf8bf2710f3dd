#include "discover/drm.hpp"

#include "base/text.hpp"
#include "discover/pci_tree.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

std::optional<std::string> read_mode(Sysfs& sysfs, const std::string& path) {
  const std::optional<std::string> mode = sysfs.parsed(path, [](std::string_view text) {
    const bool is_word =
        !text.empty() && text.size() <= 16 &&
        text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
    return is_word ? std::optional<std::string>(text) : std::nullopt;
  });
  return mode == "UNKNOWN" ? std::nullopt : mode;
}

/// Reads a GPU's `ualink` directory. Empty unless the fabric is ready or active.
std::optional<Fabric> read_fabric(Sysfs& sysfs, const std::string& path) {
  if (!sysfs.exists(path)) return {};
  const std::string type = lower(sysfs.text(path + "/link_type").value_or(""));
  const std::string state = lower(sysfs.text(path + "/accel_state").value_or(""));
  if (!type.starts_with("ual") || (state != "ready" && state != "active")) {
    sysfs.report(
        {"fabric-not-ready", state == "error" ? Severity::warning : Severity::note,
         path + "/accel_state",
         cat("the ", quote(type), " fabric is ", quote(state), ", so only XGMI links are used"),
         "links train for some tens of seconds after the driver loads; else configure the pod"});
    return {};
  }

  const std::optional<PodId> pod = sysfs.parsed(path + "/ppod_id", parse_pod_id);
  const auto count = [&](std::string_view name) {
    return sysfs.number<std::uint16_t>(cat(path, '/', name));
  };
  Fabric fabric;
  fabric.accelerator_id = count("accel_id");
  fabric.mbyte_per_s = sysfs.number<std::uint64_t>(path + "/bandwidth");
  fabric.latency_ns = sysfs.number<std::uint64_t>(path + "/latency");
  if (pod) {
    fabric.uuid_high = (*pod)[0];
    fabric.uuid_low = (*pod)[1];
  }
  fabric.ppod_size = count("ppod_size");
  fabric.vpod_id = count("vpod_id");
  fabric.vpod_size = count("vpod_size");
  return fabric;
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
  facts.fabric = read_fabric(sysfs, path + "/ualink");
  if (!sysfs.wants_all()) return facts;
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

  return facts;
}

std::optional<PodId> parse_pod_id(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '-');
  if (digits.size() != 32) {  // Early drivers gave a plain number.
    const std::optional<std::uint64_t> number = parse_integer<std::uint64_t>(text);
    return number ? std::optional(PodId{0, *number}) : std::nullopt;
  }
  PodId uuid{};
  for (std::size_t i = 0; i < 16; ++i) {
    const std::optional<std::uint8_t> byte =
        parse_integer<std::uint8_t>(digits.substr(2 * i, 2), 16);
    if (!byte) return {};
    uuid.at(i / 8) |= std::uint64_t{*byte} << 8 * (i % 8);
  }
  return uuid;
}

}  // namespace xtopo
