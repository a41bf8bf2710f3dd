// CpuSet to and from hwloc's bitmaps.
#pragma once

#include <hwloc.h>

#include <memory>

#include "xtopo/cpus.hpp"

namespace xtopo {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap to_bitmap(const CpuSet& cpus);
/// Stops at kMaxCpus, since a bitmap may be infinite.
CpuSet to_cpus(hwloc_const_bitmap_t bitmap);
/// Whether hwloc may be given `mask`: it asserts on some malformed ones.
bool is_cpu_mask(std::string_view mask);

}  // namespace xtopo
