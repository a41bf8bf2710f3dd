// Indices as literals: 3_gpu is the GpuIndex 3.
#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

constexpr GpuIndex operator""_gpu(unsigned long long index) { return static_cast<GpuIndex>(index); }
constexpr NicIndex operator""_nic(unsigned long long index) { return static_cast<NicIndex>(index); }
constexpr CpuIndex operator""_cpu(unsigned long long index) { return static_cast<CpuIndex>(index); }

}  // namespace xtopo
