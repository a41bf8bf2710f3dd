#include "topo/cpu_set.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace xtopo {

namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap to_bitmap(const CpuSet& cpus) {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!bitmap) throw std::bad_alloc();
  for (const unsigned cpu : cpus) hwloc_bitmap_set(bitmap.get(), cpu);
  return bitmap;
}

/// Stops at kMaxCpus, since a bitmap may be infinite.
CpuSet to_cpus(hwloc_const_bitmap_t bitmap) {
  CpuSet cpus;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0 && std::cmp_less(cpu, kMaxCpus);
       cpu = hwloc_bitmap_next(bitmap, cpu)) {
    cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

std::optional<CpuSet> cpus_from_mask(std::string_view mask, unsigned offset) {
  if (!is_cpu_mask(mask)) return {};  // hwloc aborts on some malformed masks.
  const Bitmap bitmap = to_bitmap({});
  if (hwloc_bitmap_sscanf(bitmap.get(), std::string(mask).c_str()) != 0) return {};
  CpuSet cpus = to_cpus(bitmap.get());
  for (unsigned& cpu : cpus) cpu += offset;
  return cpus;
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
  const Bitmap bitmap = to_bitmap({});
  if (hwloc_bitmap_list_sscanf(bitmap.get(), std::string(list).c_str()) != 0) return {};
  return to_cpus(bitmap.get());
}

std::string to_list(const CpuSet& cpus) {
  const Bitmap bitmap = to_bitmap(cpus);
  std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, bitmap.get()), '\0');
  hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, bitmap.get());
  return list;
}

}  // namespace xtopo
