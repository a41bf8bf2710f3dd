#include "topo/cpu_set.hpp"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <new>
#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

/// Reads `text` with one of hwloc's parsers. It stops at kMaxCpus, since a bitmap may be infinite.
std::optional<CpuSet> parse_with(decltype(hwloc_bitmap_sscanf) parser, std::string_view text,
                                 unsigned offset = 0) {
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> bitmap(hwloc_bitmap_alloc(),
                                                                             hwloc_bitmap_free);
  if (!bitmap) throw std::bad_alloc();
  if (parser(bitmap.get(), std::string(text).c_str()) != 0) return {};
  CpuSet cpus;
  for (int cpu = hwloc_bitmap_first(bitmap.get()); cpu >= 0 && std::cmp_less(cpu, kMaxCpus);
       cpu = hwloc_bitmap_next(bitmap.get(), cpu)) {
    cpus.push_back(cpu + offset);
  }
  return cpus;
}

/// One cpu_set_t holds only 1,024 CPUs, and the kernel takes any number of them in a row.
using AffinityMask = std::vector<cpu_set_t>;
constexpr std::size_t kMaskBytes = kMaxCpus / 8;

}  // namespace

std::optional<CpuSet> cpus_from_mask(std::string_view mask, unsigned offset) {
  if (!is_cpu_mask(mask)) return {};  // hwloc aborts on some malformed masks.
  return parse_with(hwloc_bitmap_sscanf, mask, offset);
}

bool is_cpu_mask(std::string_view mask) {
  const std::vector<std::string_view> groups = split(mask, ',');
  return groups.size() <= kMaxCpus / 32 && std::ranges::all_of(groups, [](std::string_view group) {
           return parse_integer<std::uint32_t>(group, 16).has_value();
         });
}

std::optional<CpuSet> cpus_from_list(std::string_view list) {
  // hwloc would allocate a bit for every CPU up to any number it is given.
  std::string numbers(list);
  std::ranges::replace(numbers, '-', ',');
  for (const std::string_view cpu : split(numbers, ',')) {
    if (parse_integer<std::size_t>(cpu).value_or(kMaxCpus) >= kMaxCpus) return {};
  }
  return parse_with(hwloc_bitmap_list_sscanf, list);
}

std::string to_list(const CpuSet& cpus) {
  const std::set<int> ascending(cpus.begin(), cpus.end());
  return ranges({ascending.begin(), ascending.end()});
}

// Binding asks the kernel directly. hwloc's binding calls do nothing, and report success, when a
// variable such as HWLOC_XMLFILE makes it load another machine's topology.
CpuSet allowed_cpus() {
  AffinityMask mask(kMaskBytes / sizeof(cpu_set_t));
  if (sched_getaffinity(0, kMaskBytes, mask.data()) != 0)
    throw Error("this thread", "its CPUs cannot be read: " + describe(std::errc{errno}));
  CpuSet cpus;
  for (unsigned cpu = 0; cpu < kMaxCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, kMaskBytes, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

CpuSet bind_thread(const CpuSet& cpus, bool widen) {
  const CpuSet allowed = allowed_cpus();
  AffinityMask mask(kMaskBytes / sizeof(cpu_set_t));
  for (const unsigned cpu : cpus) {
    if (widen || std::ranges::binary_search(allowed, cpu)) CPU_SET_S(cpu, kMaskBytes, mask.data());
  }
  // The kernel drops the CPUs that the cgroup forbids, and says EINVAL if that leaves none.
  if (sched_setaffinity(0, kMaskBytes, mask.data()) == 0) return allowed_cpus();
  if (errno == EINVAL) return {};
  const std::string cause = describe(std::errc{errno});
  throw Error("this thread", "it cannot be bound to CPUs " + to_list(cpus) + ": " + cause);
}

}  // namespace xtopo
