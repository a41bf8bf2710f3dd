#include "xtopo/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>

#include "base/files.hpp"
#include "base/finding_ids.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "topo/settings_sources.hpp"

namespace xtopo {
namespace {

/// A setting that xtopo honours.
struct Known {
  std::string_view name;
  struct Reader {
    bool (*read)(Settings&, std::string_view value);  ///< False if the value makes no sense.
    std::string_view expected;
    std::string (*spell)(const Settings&) = nullptr;  ///< The value in effect, in one spelling.
  } reader;
};

template <auto Member, int Least, int Most>
bool read_integer(Settings& settings, std::string_view value) {
  const std::optional<int> parsed = parse_integer<int>(trim(value));
  if (!parsed || *parsed < Least || *parsed > Most) return false;
  settings.*Member = *parsed;
  return true;
}

template <auto Member>
bool read_level(Settings& settings, std::string_view value) {
  using enum PathClass;
  constexpr std::array kByNumber = {loc, pix, pxb, phb, sys};
  std::optional<PathClass> level = parse_path_class(trim(value));
  if (const auto number = parse_integer<std::size_t>(trim(value))) {
    level = kByNumber.at(std::min(*number, kByNumber.size() - 1));
  }
  // RCCL ignores NVL, so honouring it would predict the wrong paths.
  if (!level || level > sys || trim(value) == "NVL") return false;
  settings.*Member = level;
  return true;
}

template <typename T>
std::string spelled(const T& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? spelled(*value) : "unset";
  } else if constexpr (std::same_as<T, PathClass>) {
    return std::string(to_string(value));
  } else {
    return std::to_string(value);
  }
}

template <auto Member>
std::string spell(const Settings& settings) {
  return spelled(settings.*Member);
}

template <auto Member>
bool read_text(Settings& settings, std::string_view value) {
  settings.*Member = std::string(value);
  return true;
}

bool read_netdevs_policy(Settings& settings, std::string_view value) {
  constexpr int kAll = std::numeric_limits<int>::max();
  const std::string policy = lower(trim(value));
  if (policy == "all") settings.rails_per_gpu = kAll;
  return policy == "auto" || policy == "all" ||
         (policy.starts_with("max:") &&
          read_integer<&Settings::rails_per_gpu, 1, kAll>(settings, policy.substr(4)));
}

template <auto Member>
constexpr Known::Reader kFlag = {read_integer<Member, 0, 1>, "0 or 1", spell<Member>};
template <auto Member>
constexpr Known::Reader kMode = {read_integer<Member, 0, 2>, "0, 1 or 2", spell<Member>};
template <auto Member>
constexpr Known::Reader kLevel = {read_level<Member>,
                                  "LOC, XGMI, NVB, C2C, PIX, PXB, P2C, PXN, PHB, SYS or 0 to 4",
                                  spell<Member>};
template <auto Member, int Least>
constexpr Known::Reader kCount = {read_integer<Member, Least, std::numeric_limits<int>::max()>,
                                  Least == 0 ? "a whole number" : "a whole number from 1",
                                  spell<Member>};
template <auto Member>
constexpr Known::Reader kText = {read_text<Member>, ""};

/// Those before NCCL_TOPO_FILE bear on paths or plans.
constexpr auto kKnown = std::to_array<Known>({
    {"NCCL_P2P_LEVEL", kLevel<&Settings::p2p_level>},
    {"NCCL_P2P_DISABLE", kFlag<&Settings::p2p_disable>},
    {"NCCL_NVB_DISABLE", kFlag<&Settings::nvb_disable>},
    {"NCCL_TOPO_SPLIT_MLOPART", kFlag<&Settings::topo_split_mlopart>},
    {"NCCL_NET_GDR_LEVEL", kLevel<&Settings::net_gdr_level>},
    {"NCCL_NET_GDR_READ", kFlag<&Settings::net_gdr_read>},
    {"NCCL_NET_GDR_C2C", kFlag<&Settings::net_gdr_c2c>},
    {"NCCL_NET_GDR_MLOPART", kFlag<&Settings::net_gdr_mlopart>},
    {"NCCL_DMABUF_ENABLE", kFlag<&Settings::dmabuf_enable>},
    {"NCCL_PXN_DISABLE", kFlag<&Settings::pxn_disable>},
    {"NCCL_PXN_C2C", kFlag<&Settings::pxn_c2c>},
    {"NCCL_P2P_PXN_LEVEL", kMode<&Settings::p2p_pxn_level>},
    {"NCCL_NETDEVS_POLICY",
     {read_netdevs_policy, "AUTO, ALL or MAX:n", spell<&Settings::rails_per_gpu>}},
    {"NCCL_CROSS_NIC", kMode<&Settings::cross_nic>},
    // Of each pair, the newer name comes last, and so wins.
    {"NCCL_MIN_NRINGS", kCount<&Settings::min_nchannels, 0>},
    {"NCCL_MIN_NCHANNELS", kCount<&Settings::min_nchannels, 0>},
    {"NCCL_MAX_NRINGS", kCount<&Settings::max_nchannels, 1>},
    {"NCCL_MAX_NCHANNELS", kCount<&Settings::max_nchannels, 1>},
    {"NCCL_MNNVL_ENABLE", kMode<&Settings::mnnvl_enable>},
    {"NCCL_TOPO_FILE", kText<&Settings::topo_file>},
    {"NCCL_TOPO_DUMP_FILE", kText<&Settings::topo_dump_file>},
    {"NCCL_GRAPH_FILE", kText<&Settings::graph_file>},
    {"NCCL_GRAPH_DUMP_FILE", kText<&Settings::graph_dump_file>},
    {"NCCL_TOPO_DUMP_FILE_RANK", kCount<&Settings::topo_dump_file_rank, 0>},
    {"NCCL_GRAPH_DUMP_FILE_RANK", kCount<&Settings::graph_dump_file_rank, 0>},
    {"NCCL_IGNORE_CPU_AFFINITY", kFlag<&Settings::ignore_cpu_affinity>},
    {"NCCL_IB_DISABLE", kFlag<&Settings::ib_disable>},
    {"NCCL_IB_HCA", kText<&Settings::ib_hca>},
    {"NCCL_SOCKET_IFNAME", kText<&Settings::socket_ifname>},
    {"NCCL_HOSTID", kText<&Settings::hostid>},
    {"ROCR_VISIBLE_DEVICES", kText<&Settings::rocr_visible_devices>},
    {"HIP_VISIBLE_DEVICES", kText<&Settings::hip_visible_devices>},
    {"CUDA_VISIBLE_DEVICES", kText<&Settings::cuda_visible_devices>},
    {"ROCM_PATH", kText<&Settings::rocm_path>},
    {"XTOPO_HIP_LIBRARY", kText<&Settings::hip_library>},
});

const char* environment(std::string_view name) {
  return std::getenv(std::string(name).c_str());  // NOLINT(*-mt-unsafe): xtopo never sets one.
}

}  // namespace

Settings make_settings(std::span<const Assignment> assignments) {
  Settings settings;
  for (const Known& known : kKnown) {
    const auto given = std::ranges::find(assignments, known.name, &Assignment::name);
    if (given == assignments.end()) continue;
    // An empty device list hides every GPU. Any other empty value leaves the default.
    if (given->value.empty() && !known.name.ends_with("_VISIBLE_DEVICES")) continue;
    settings.given.push_back(*given);
    if (known.reader.read(settings, given->value)) {
      settings.in_effect.push_back(*given);
    } else {
      settings.findings.push_back({"setting-ignored", Severity::warning, given->origin,
                                   cat(known.name, '=', quote(given->value), " is ignored"),
                                   cat("use ", known.reader.expected)});
    }
  }
  return settings;
}

std::vector<std::string_view> setting_names() {
  std::vector<std::string_view> names(kKnown.size());
  std::ranges::transform(kKnown, names.begin(), &Known::name);
  return names;
}

Assignments environment_assignments() {
  Assignments found;
  for (const Known& known : kKnown) {
    if (const char* const value = environment(known.name)) {
      found.push_back({std::string(known.name), value, "environment"});
    }
  }
  return found;
}

Assignments parse_configuration(std::string_view text, std::string_view file) {
  Assignments found;
  int number = 0;
  const std::string decoded = decode_text(text);
  for (const std::string_view line : lines_of(decoded)) {
    ++number;
    const std::size_t equals = line.find('=');
    const std::string_view name = trim(line.substr(0, equals));
    // HIP has chosen its devices before RCCL reads these files, so only RCCL's own names count.
    if (equals == std::string_view::npos || !name.starts_with("NCCL_")) continue;
    found.push_back({std::string(name), std::string(trim(line.substr(equals + 1))),
                     cat(printable(file), ':', number)});
  }
  return found;
}

Assignments local_assignments(InputFiles& inputs) {
  Assignments found = environment_assignments();
  std::vector<std::string> files = {"/etc/rccl.conf"};
  if (const char* const home = environment("HOME")) {
    files.insert(files.begin(), cat(home, "/.rccl.conf"));
  }
  for (const std::string& file : files) {
    inputs.add(file, FileKind::settings);
    // Like RCCL, pass over a file that cannot be read.
    const Assignments lines = parse_configuration(read_prefix(file, kMaxFileBytes).text, file);
    found.insert(found.end(), lines.begin(), lines.end());
  }
  const std::string hypervisors = "/var/run/nvidia-topologyd/virtualTopology.xml";
  if (read_prefix(hypervisors, 1).error == std::errc{})
    found.push_back({"NCCL_TOPO_FILE", hypervisors, "RCCL's default"});
  return found;
}

Assignments planning_settings(const Settings& settings) {
  Assignments rules;
  for (const auto* known = kKnown.begin(); known->name != "NCCL_TOPO_FILE"; ++known) {
    if (!known->name.ends_with("_NRINGS"))
      rules.push_back({std::string(known->name), known->reader.spell(settings), ""});
  }
  return rules;
}

std::string cite(const Settings& settings, std::string_view name) {
  const auto given = std::ranges::find(settings.in_effect, name, &Assignment::name);
  if (given == settings.in_effect.end()) return std::string(name);
  return printable(cat(name, '=', given->value, " (", given->origin, ')'));
}

}  // namespace xtopo
