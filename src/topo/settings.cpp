#include "xtopo/settings.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <functional>

#include "base/text.hpp"
#include "topo/finding_ids.hpp"
#include "topo/rccl_release.hpp"
#include "topo/settings_sources.hpp"

namespace xtopo {
namespace {

/// What became of a value.
enum class Reading { as_written, otherwise, ignored };

/// A setting that xtopo honours.
struct Known {
  std::string_view name;
  struct Reader {
    Reading (*read)(Settings&, const std::string& value);
    std::string_view expected;
    std::string (*spell)(const Settings&) = nullptr;  ///< The value in effect, in one spelling.
  } reader;
};

/// RCCL reads a number as C does, up to the first other character, so "true" is 0. `Meaning` gives
/// the member's value for a number, or nothing if RCCL keeps its default.
template <auto Member, auto Meaning>
Reading read_number(Settings& settings, const std::string& value) {
  char* end = nullptr;
  errno = 0;
  const std::int64_t number = std::strtoll(value.c_str(), &end, 0);
  const auto meaning =
      Meaning(static_cast<int>(std::clamp<std::int64_t>(number, INT_MIN, INT_MAX)));
  if (errno == ERANGE || !meaning) return Reading::ignored;
  settings.*Member = *meaning;
  return end == value.c_str() ? Reading::otherwise : Reading::as_written;
}

constexpr std::optional<bool> unless_zero(int number) { return number != 0; }
constexpr std::optional<bool> only_one(int number) { return number == 1; }
constexpr std::optional<int> any_number(int number) { return number; }
constexpr std::optional<int> from_zero(int number) { return std::max(number, 0); }
constexpr std::optional<int> from_one(int number) { return std::max(number, 1); }
constexpr std::optional<int> only_positive(int number) {
  return number > 0 ? std::optional(number) : std::nullopt;
}
/// Any other value of a setting with three modes acts as 0.
constexpr std::optional<int> up_to_two(int number) {
  return number == 1 || number == 2 ? number : 0;
}

template <auto Member>
Reading read_level(Settings& settings, const std::string& value) {
  using enum PathClass;
  constexpr std::array kByNumber = {loc, pix, pxb, phb, sys};
  std::optional<PathClass> level = parse_path_class(value);
  if (is_digit(value.front()))
    level = kByNumber.at(
        std::min<std::size_t>(std::strtoull(value.c_str(), nullptr, 0), kByNumber.size() - 1));
  // RCCL ignores NVL, so honouring it would predict the wrong paths.
  if (!level || level > sys || value == "NVL") return Reading::ignored;
  settings.*Member = level;
  return Reading::as_written;
}

template <auto Member>
std::string spell(const Settings& settings) {
  const std::optional value = settings.*Member;
  return value ? cat(*value) : "unset";
}

/// Quotes, and blanks at either end, become part of the value.
template <auto Member>
Reading read_text(Settings& settings, const std::string& value) {
  settings.*Member = value;
  return trim(value, " \t\r\"'") == value ? Reading::as_written : Reading::otherwise;
}

/// RCCL merges nothing at a level that it does not know.
Reading read_merge_level(Settings& settings, const std::string& value) {
  if (value != "PORT") settings.net_merge_level = parse_path_class(value).value_or(PathClass::loc);
  return Reading::as_written;
}

Reading read_netdevs_policy(Settings& settings, const std::string& value) {
  const std::string policy = lower(value);
  if (policy == "all") settings.rails_per_gpu = INT_MAX;
  if (policy.starts_with("max:") && std::strtoll(&policy[4], nullptr, 10) > 0)
    return read_number<&Settings::rails_per_gpu, from_one>(settings, policy.substr(4));
  return policy == "auto" || policy == "all" ? Reading::as_written : Reading::ignored;
}

Reading read_release(Settings& settings, const std::string& value) {
  const std::optional<RcclRelease> release = parse_rccl_release(value);
  if (!release) return Reading::ignored;
  settings.rccl = *release;
  settings.dmabuf_enable = release->dmabuf_by_default;
  return Reading::as_written;
}

/// A limit on workgroups is a second limit on channels, and the tighter of the two holds.
template <auto Member, typename Tighter>
Reading read_workgroups(Settings& settings, const std::string& value) {
  const std::optional<int> channels = settings.*Member;
  const Reading reading = read_number<Member, only_positive>(settings, value);
  if (channels && Tighter()(channels, settings.*Member)) settings.*Member = channels;
  return reading;
}

template <auto Member, auto Meaning = unless_zero>
constexpr Known::Reader kFlag = {read_number<Member, Meaning>, "0 or 1", spell<Member>};
template <auto Member>
constexpr Known::Reader kMode = {read_number<Member, up_to_two>, "0, 1 or 2", spell<Member>};
template <auto Member>
constexpr Known::Reader kLevel = {read_level<Member>,
                                  "LOC, XGMI, NVB, C2C, PIX, PXB, P2C, PXN, PHB, SYS or 0 to 4",
                                  spell<Member>};
template <auto Member, auto Meaning>
constexpr Known::Reader kCount = {read_number<Member, Meaning>, "a whole number", spell<Member>};
template <auto Member>
constexpr Known::Reader kText = {read_text<Member>,
                                 "no quotes, and no blanks or carriage return around the value"};
template <auto Member>
constexpr Known::Reader kVerbatim = {[](Settings& settings, const std::string& value) {
                                       settings.*Member = value;
                                       return Reading::as_written;
                                     },
                                     ""};

template <auto Member, typename Tighter>
constexpr Known::Reader kWorkgroups = {read_workgroups<Member, Tighter>, "a number from 1",
                                       spell<Member>};

/// These bear on paths or plans. The release comes first, since it sets defaults for the others.
constexpr auto kPlanningSettings = std::to_array<Known>({
    {kRcclVersionSetting, {read_release, "a version such as 2.28.3", spell<&Settings::rccl>}},
    {"NCCL_P2P_LEVEL", kLevel<&Settings::p2p_level>},
    {"NCCL_P2P_DISABLE", kFlag<&Settings::p2p_disable, only_one>},
    {"NCCL_NVB_DISABLE", kFlag<&Settings::nvb_disable>},
    {"NCCL_TOPO_SPLIT_MLOPART", kFlag<&Settings::topo_split_mlopart>},
    {"NCCL_NET_GDR_LEVEL", kLevel<&Settings::net_gdr_level>},
    {"NCCL_NET_GDR_READ", kFlag<&Settings::net_gdr_read>},
    {"NCCL_NET_GDR_C2C", kFlag<&Settings::net_gdr_c2c>},
    {"NCCL_NET_GDR_MLOPART", kFlag<&Settings::net_gdr_mlopart>},
    {"NCCL_DMABUF_ENABLE", kFlag<&Settings::dmabuf_enable>},
    {"NCCL_PXN_DISABLE", kFlag<&Settings::pxn_disable, only_one>},
    {"NCCL_PXN_C2C", kFlag<&Settings::pxn_c2c>},
    {"NCCL_P2P_PXN_LEVEL", kMode<&Settings::p2p_pxn_level>},
    {"NCCL_NETDEVS_POLICY",
     {read_netdevs_policy, "AUTO, ALL or MAX:n", spell<&Settings::rails_per_gpu>}},
    {"NCCL_CROSS_NIC", kMode<&Settings::cross_nic>},
    {"NCCL_MIN_NCHANNELS", kCount<&Settings::min_nchannels, from_zero>},
    {"NCCL_MAX_NCHANNELS", kCount<&Settings::max_nchannels, from_one>},
    {"NCCL_MIN_CTAS", kWorkgroups<&Settings::min_nchannels, std::greater<>>},
    {"NCCL_MAX_CTAS", kWorkgroups<&Settings::max_nchannels, std::less<>>},
    {"NCCL_MIN_P2P_NCHANNELS", kCount<&Settings::min_p2p_nchannels, from_one>},
    {"NCCL_MAX_P2P_NCHANNELS", kCount<&Settings::max_p2p_nchannels, from_one>},
    {"NCCL_MNNVL_ENABLE", kFlag<&Settings::mnnvl_enable>},
});

/// These are read first, so that the newer names of the first two win.
constexpr auto kOtherSettings = std::to_array<Known>({
    {"NCCL_MIN_NRINGS", kCount<&Settings::min_nchannels, from_zero>},
    {"NCCL_MAX_NRINGS", kCount<&Settings::max_nchannels, from_one>},
    {"NCCL_CONF_FILE", kText<&Settings::conf_file>},
    {"NCCL_TOPO_FILE", kText<&Settings::topo_file>},
    {"NCCL_TOPO_DUMP_FILE", kText<&Settings::topo_dump_file>},
    {"NCCL_GRAPH_FILE", kText<&Settings::graph_file>},
    {"NCCL_GRAPH_DUMP_FILE", kText<&Settings::graph_dump_file>},
    {"NCCL_TOPO_DUMP_FILE_RANK", kCount<&Settings::topo_dump_file_rank, from_zero>},
    {"NCCL_GRAPH_DUMP_FILE_RANK", kCount<&Settings::graph_dump_file_rank, from_zero>},
    {"NCCL_IGNORE_CPU_AFFINITY", kFlag<&Settings::ignore_cpu_affinity>},
    {"RCCL_FORCE_ENABLE_DMABUF", kFlag<&Settings::force_dmabuf>},
    {"RCCL_FORCE_ENABLE_GDRDMA", kFlag<&Settings::force_gdrdma, only_one>},
    {"NCCL_NET_MERGE_LEVEL", {read_merge_level, "LOC, PORT, PIX, PXB, PHB or SYS"}},
    {"NCCL_NET_FORCE_MERGE", kText<&Settings::net_force_merge>},
    {"NCCL_IB_MERGE_NICS", kFlag<&Settings::ib_merge_nics>},
    {"NCCL_IB_MERGE_VFS", kFlag<&Settings::ib_merge_vfs>},
    {"RCCL_BCM_LINKS_PATH", kText<&Settings::bcm_links_path>},
    {"NCCL_NET_FORCE_FLUSH", kFlag<&Settings::net_force_flush>},
    {"RCCL_MODEL_MATCHING_DISABLE", kFlag<&Settings::model_matching_disable>},
    {"SLURM_TOPOLOGY_ADDR", kVerbatim<&Settings::network_address>},
    {"SLURM_TOPOLOGY_ADDR_PATTERN", kVerbatim<&Settings::network_address_pattern>},
    {"NCCL_NET", kText<&Settings::net>},
    {"NCCL_NET_PLUGIN", kText<&Settings::net_plugin>},
    {"NCCL_IB_GID_INDEX", kCount<&Settings::ib_gid_index, any_number>},
    {"NCCL_IB_ADDR_FAMILY", kText<&Settings::ib_addr_family>},
    {"NCCL_IB_ROCE_VERSION_NUM", kCount<&Settings::ib_roce_version_num, any_number>},
    {"NCCL_IB_DISABLE", kFlag<&Settings::ib_disable>},
    {"NCCL_IB_PCI_RELAXED_ORDERING", kFlag<&Settings::ib_pci_relaxed_ordering>},
    {"NCCL_IB_HCA", kText<&Settings::ib_hca>},
    {"NCCL_SOCKET_IFNAME", kText<&Settings::socket_ifname>},
    {"NCCL_HOSTID", kVerbatim<&Settings::hostid>},
    {"ROCR_VISIBLE_DEVICES", kVerbatim<&Settings::rocr_visible_devices>},
    {"HIP_VISIBLE_DEVICES", kVerbatim<&Settings::hip_visible_devices>},
    {"CUDA_VISIBLE_DEVICES", kVerbatim<&Settings::cuda_visible_devices>},
    {"ROCM_PATH", kVerbatim<&Settings::rocm_path>},
    {"XTOPO_HIP_LIBRARY", kVerbatim<&Settings::hip_library>},
});

/// These change RCCL's rings or transports in ways that xtopo does not follow.
constexpr auto kUnmodelledSettings = std::to_array<std::string_view>(
    {"NCCL_RINGS", "RCCL_TREES", "NCCL_SHM_DISABLE", "NCCL_MNNVL_CLIQUE_ID",
     "NCCL_IB_DEVICE_PCI_ORDER", "NCCL_IB_ADDR_RANGE"});

void for_each_setting(const auto& visit) {
  for (const std::string_view name : kUnmodelledSettings)
    visit(Known{name, {[](Settings&, const std::string&) { return Reading::as_written; }, ""}});
  std::ranges::for_each(kOtherSettings, visit);
  std::ranges::for_each(kPlanningSettings, visit);
}

void read_setting(const Known& known, const Assignment& given, Settings& settings) {
  settings.given.push_back(given);
  const Reading reading = known.reader.read(settings, given.value);
  if (reading != Reading::ignored) settings.in_effect.push_back(given);
  const std::string written = cat(known.name, '=', quote(given.value));
  if (reading == Reading::ignored) {
    settings.findings.push_back({"setting-ignored", Severity::warning, given.origin,
                                 written + " is ignored", cat("use ", known.reader.expected)});
  } else if (reading == Reading::otherwise) {
    settings.findings.push_back(
        {"setting-misread", Severity::warning, given.origin,
         cat("RCCL reads ", written,
             known.reader.spell != nullptr ? " as 0" : " with every one of those characters"),
         cat("use ", known.reader.expected)});
  }
}

/// Reports a line such as `export NAME=1` or `NAME = 1`, which RCCL takes for another name.
void report_near_miss(const Known& known, const Assignment& given, Settings& settings) {
  const std::string_view padded = trim(given.name, cat(kBlanks, kByteOrderMark));
  if (given.name == known.name || padded.empty() || words(padded).back() != known.name) return;
  settings.given.push_back(given);
  const bool is_marked = given.name.starts_with(kByteOrderMark);
  settings.findings.push_back(
      {"setting-ignored", Severity::warning, given.origin,
       cat("RCCL ignores this line, so ", known.name, " is not set by it"),
       is_marked ? "save the file as UTF-8, with no byte order mark"
                 : cat("start the line with ", known.name, "=, with no blanks and no `export`")});
}

}  // namespace

Settings make_settings(std::span<const Assignment> assignments) {
  Settings settings;
  for_each_setting([&](const Known& known) {
    for (const Assignment& other : assignments) report_near_miss(known, other, settings);
    const auto given = std::ranges::find(assignments, known.name, &Assignment::name);
    // An empty device list hides every GPU. Any other empty value leaves the default.
    if (given != assignments.end() &&
        (!given->value.empty() || known.name.ends_with("_VISIBLE_DEVICES")))
      read_setting(known, *given, settings);
  });
  return settings;
}

std::vector<std::string_view> setting_names() {
  std::vector<std::string_view> names;
  for_each_setting([&](const Known& known) { names.push_back(known.name); });
  return names;
}

bool is_set(const Settings& settings, std::string_view name) {
  return std::ranges::count(settings.in_effect, name, &Assignment::name) > 0;
}

bool is_unmodelled(const Assignment& given) {
  const auto names_rail = [](std::string_view port) { return std::ranges::count(port, ':') > 1; };
  return std::ranges::count(kUnmodelledSettings, given.name) > 0 ||
         (given.name == "NCCL_NET_PLUGIN" && lower(given.value) != "none") ||
         (given.name == "NCCL_IB_HCA" && std::ranges::any_of(split(given.value, ','), names_rail));
}

Assignments planning_settings(const Settings& settings) {
  Assignments rules;
  for (const Known& known : kPlanningSettings)
    rules.push_back({std::string(known.name), known.reader.spell(settings), ""});
  return rules;
}

std::string cite(const Settings& settings, std::string_view name) {
  const auto given = std::ranges::find(settings.in_effect, name, &Assignment::name);
  if (given == settings.in_effect.end()) return std::string(name);
  return printable(cat(name, '=', given->value, " (", given->origin, ')'));
}

}  // namespace xtopo
