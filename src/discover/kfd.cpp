#include "discover/kfd.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

/// The "key value" lines of a `properties` file, whose text must outlive it.
class Properties {
 public:
  explicit Properties(std::string_view text) {
    values_.reserve(64);
    while (!text.empty()) {
      const std::string_view line = trim(take_line(text));
      const std::size_t gap = std::min(line.find_first_of(" \t"), line.size());
      values_.emplace_back(line.substr(0, gap), line.substr(gap));
    }
  }

  /// Empty if the key is absent, or its value does not fit.
  template <typename T = int>
  [[nodiscard]] std::optional<T> get(std::string_view key) const {
    const auto found = std::ranges::find(values_, key, &Entry::first);
    const auto value =
        found == values_.end() ? std::nullopt : parse_integer<std::uint64_t>(trim(found->second));
    return value && std::in_range<T>(*value) ? std::optional(static_cast<T>(*value)) : std::nullopt;
  }

  /// For keys where KFD writes 0 for "none".
  template <typename T = int>
  [[nodiscard]] std::optional<T> nonzero(std::string_view key) const {
    const std::optional<T> value = get<T>(key);
    return value == T{0} ? std::nullopt : value;
  }

 private:
  using Entry = std::pair<std::string_view, std::string_view>;
  std::vector<Entry> values_;
};

/// 90010 is gfx90a.
std::string arch_name(int version) {
  return cat("gfx", version / 10000, bare_hex(version / 100 % 100), bare_hex(version % 100));
}

KfdNode make_gpu(int id, const Properties& properties) {
  KfdNode node;
  node.id = id;
  const std::uint32_t location = properties.get<std::uint32_t>("location_id").value_or(0);
  const auto bits = [&](int shift, unsigned mask) {
    return static_cast<std::uint8_t>(location >> shift & mask);
  };
  node.location = {properties.get<std::uint32_t>("domain").value_or(0), bits(8, 0xff),
                   bits(3, 0x1f), bits(0, 7)};
  node.location.function |= bits(28, 7);  // Where one posted kernel patch put the partition.
  node.simds = properties.get("simd_count").value_or(0);
  if (const auto per_unit = properties.nonzero("simd_per_cu"))
    node.compute_units = node.simds / *per_unit;
  if (const auto version = properties.nonzero("gfx_target_version"))
    node.arch = arch_name(*version);
  node.vendor = properties.nonzero<std::uint16_t>("vendor_id");
  node.device = properties.nonzero<std::uint16_t>("device_id");
  node.render_minor = properties.nonzero("drm_render_minor");
  node.unique_id = properties.nonzero<std::uint64_t>("unique_id");
  node.hive_id = properties.nonzero<std::uint64_t>("hive_id");
  node.has_cpu_cores = properties.nonzero("cpu_cores_count").has_value();
  return node;
}

bool is_denied(const FileContents& contents) {
  return contents.error == std::errc::operation_not_permitted;
}

}  // namespace

std::string kfd_path(int node) { return cat(kKfdTopology, "/nodes/", node); }

Kfd read_kfd_nodes(Sysfs& sysfs) {
  Kfd kfd;
  for (const int id : sysfs.list_numbered(cat(kKfdTopology, "/nodes"))) {
    const std::string path = kfd_path(id) + "/properties";
    const FileContents contents = sysfs.read(path);
    const Properties properties(contents.text);
    const std::optional<int> simds = properties.get("simd_count");
    if (is_denied(contents)) {
      kfd.hidden.push_back(id);
    } else if (simds == 0) {
      kfd.cpus.push_back(id);
    } else if (simds && properties.get<std::uint32_t>("location_id")) {
      kfd.gpus.push_back(make_gpu(id, properties));
    } else {
      sysfs.report_unusable(path, contents, Severity::warning);
    }
    require_within(kfd.gpus.size(), kMaxGpus, "GPUs", path);
  }
  return kfd;
}

std::vector<KfdLink> read_kfd_links(
    Sysfs& sysfs, int node, int stride,
    const std::function<bool(const std::vector<KfdLink>&)>& is_enough) {
  std::vector<KfdLink> links;
  const std::string root = kfd_path(node) + "/io_links";
  std::vector<int> indices = sysfs.list_numbered(root);
  // The link to the CPU comes first, and then those to each GPU's partitions, which are alike.
  std::ranges::stable_partition(indices,
                                [&](int index) { return index == 0 || (index - 1) % stride == 0; });
  for (const int index : indices) {
    if (is_enough && is_enough(links)) break;
    const std::string path = cat(root, '/', index, "/properties");
    const FileContents contents = sysfs.read(path);
    const Properties properties(contents.text);
    const std::optional<int> to = properties.get("node_to");
    const std::optional<int> type = properties.get("type");
    const std::optional<int> weight = properties.get("weight");
    if (!to || !type || !weight) {
      sysfs.report_unusable(path, contents,
                            is_denied(contents) ? Severity::note : Severity::warning);
      continue;
    }
    KfdLink& link = links.emplace_back(KfdLink{path, *to, *type, *weight, {}});
    const std::optional<int> one = properties.nonzero("min_bandwidth");
    const std::optional<int> all = properties.nonzero("max_bandwidth");
    if (one && all && *all >= *one && *all / *one <= 0xff) link.count = *all / *one;
    constexpr unsigned kNoAtomics = 0x4 | 0x8;  // Of 32 bits, and of 64.
    link.has_atomics = (properties.get<unsigned>("flags").value_or(0) & kNoAtomics) == 0;
  }
  return links;
}

std::optional<std::set<int>> read_kfd_peers(Sysfs& sysfs, int node) {
  const std::string root = kfd_path(node) + "/p2p_links";
  if (!sysfs.exists(root)) return {};
  std::set<int> peers;
  const std::vector<int> entries = sysfs.list_numbered(root);
  // A copy of sysfs may have kept the folder and lost what was in it.
  const std::string own = sysfs.read(kfd_path(node) + "/properties").text;
  if (Properties(own).get<std::size_t>("p2p_links_count") > entries.size()) return {};
  for (const int entry : entries) {
    const FileContents contents = sysfs.read(cat(root, '/', entry, "/properties"));
    if (is_denied(contents)) continue;  // It leads to a GPU that a device cgroup hides.
    const std::optional<int> to = Properties(contents.text).get("node_to");
    if (!to) return {};
    peers.insert(*to);
  }
  return peers;
}

void read_kfd_memory(Sysfs& sysfs, int node, DriverFacts& facts) {
  sysfs.parsed(kfd_path(node) + "/mem_banks/0/properties", [&](std::string_view text) {
    const Properties bank(text);
    facts.quota_bytes = bank.nonzero<std::uint64_t>("size_in_bytes");
    facts.memory_mhz = bank.nonzero("mem_clk_max");
    facts.memory_bits = bank.nonzero("width");
    return bank.get<std::uint64_t>("size_in_bytes");
  });
}

}  // namespace xtopo
