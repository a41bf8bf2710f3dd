#include "discover/steps.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "topo/cpu_set.hpp"

namespace xtopo {
namespace {

using CpuInfo = std::map<std::string, std::string, std::less<>>;

/// The first processor's lines.
std::optional<CpuInfo> parse_cpuinfo(std::string_view text) {
  CpuInfo info;
  for (const std::string_view line : split(text.substr(0, text.find("\n\n")), '\n')) {
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos)
      info.emplace(trim(line.substr(0, colon)), printable(trim(line.substr(colon + 1))));
  }
  return info.empty() ? std::nullopt : std::optional(info);
}

/// In RCCL's spelling. Kernels before 6.1 do not name it, but the keys of cpuinfo give it away.
std::string read_arch(Sysfs& sysfs, const CpuInfo& info) {
  const std::string named = sysfs.text("/proc/sys/kernel/arch").value_or("");
  if (info.contains("cpu family")) return "x86_64";
  if (named == "aarch64" || info.contains("CPU implementer")) return "arm64";
  if (named.starts_with("ppc64") || (info.contains("cpu") && info.at("cpu").starts_with("POWER")))
    return "ppc64";
  // RCCL rejects x86_64 without a vendor, family and model.
  return named.empty() || named == "x86_64" ? std::string(kUnknown) : named;
}

}  // namespace

Cpu read_cpu_model(Sysfs& sysfs, const Settings& settings) {
  Cpu cpu;
  CpuInfo info = sysfs.parsed("/proc/cpuinfo", parse_cpuinfo).value_or(CpuInfo{});
  cpu.arch = read_arch(sysfs, info);
  if (cpu.arch == "x86_64") {
    cpu.vendor = info["vendor_id"].empty() ? std::string(kUnknown) : info["vendor_id"];
    cpu.family = parse_integer<std::uint16_t>(info["cpu family"]).value_or(0);
    cpu.model = parse_integer<std::uint16_t>(info["model"]).value_or(0);
  }
  cpu.host_hash =
      hash_text(settings.hostid ? *settings.hostid
                                : cat(sysfs.text("/proc/sys/kernel/hostname").value_or(""), '\n',
                                      sysfs.text("/proc/sys/kernel/random/boot_id").value_or("")));
  return cpu;
}

ByCpu<Cpu> read_numa_nodes(Sysfs& sysfs, const Cpu& model) {
  const std::string root = "/sys/devices/system/node";
  const std::vector<int> numbers = sysfs.list_numbered(root, "node");
  require_within(numbers.size(), kMaxNumaNodes, "NUMA nodes", root);

  ByCpu<Cpu> cpus;
  for (const int numa : numbers) {
    Cpu& cpu = cpus.emplace_back(model);
    cpu.numa = numa;
    cpu.affinity = sysfs.parsed(cat(root, "/node", numa, "/cpumap"), [](std::string_view mask) {
      return is_cpu_mask(mask) ? std::optional<std::string>(mask) : std::nullopt;
    });
  }
  return cpus;
}

bool is_hyper_v_guest(Sysfs& sysfs) {
  return contains(sysfs.text("/sys/class/dmi/id/bios_version").value_or(""), "Hyper-V");
}

bool is_guest(Sysfs& sysfs) {
  // Every x86 hypervisor sets this flag unless it is told to hide, and then its firmware still
  // says.
  const CpuInfo info = parse_cpuinfo(sysfs.read("/proc/cpuinfo").text).value_or(CpuInfo{});
  if (info.contains("flags") && std::ranges::count(words(info.at("flags")), "hypervisor") > 0)
    return true;
  const std::string maker = sysfs.read("/sys/class/dmi/id/sys_vendor").text;
  constexpr std::array kMakers = {"QEMU",      "VMware",  "Xen",
                                  "OpenStack", "Red Hat", "Cloud Hypervisor"};
  return is_hyper_v_guest(sysfs) || sysfs.exists("/sys/hypervisor/type") ||
         std::ranges::any_of(kMakers, [&](const char* name) { return maker.starts_with(name); });
}

bool is_wsl(Sysfs& sysfs) {
  return sysfs.exists("/dev/dxg") ||
         contains(lower(sysfs.read("/proc/sys/kernel/osrelease").text), "microsoft");
}

}  // namespace xtopo
