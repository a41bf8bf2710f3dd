#include "topo/architecture.hpp"

#include <algorithm>
#include <array>

namespace xtopo {
namespace {

// Link figures and path rules are from RCCL's src/graph/topo.h and paths.cc, as of late 2026.
// Families are from Linux's amdgpu_discovery.c. For HBM3 the driver reports the controller's clock,
// which is half the memory's.
// clang-format off
constexpr auto kArchitectures = std::to_array<Architecture>({
    // prefix   family       XGMI  transfers  PXN  mesh   Hyper-V  own domain
    {"gfx900",  "AI",        {24}, 2},
    {"gfx902",  "RV"},
    {"gfx906",  "AI",        {24}, 2},
    {"gfx908",  "AI",        {24}, 2},
    {"gfx909",  "RV"},
    {"gfx90a",  "AI",        {36}, 2},
    {"gfx90c",  "RV"},
    {"gfx942",  "AI",        {48}, 4,         64,  true,  true},
    {"gfx94",   "AI",        {48}, 4,         0,   true},
    {"gfx950",  "AI",        {48}, 4,         32,  true,  true},
    {"gfx95",   "AI",        {48}, 4,         0,   true},
    {"gfx9",    "AI"},
    {"gfx101",  "NV"},
    {"gfx1030", "NV"},
    {"gfx1031", "NV"},
    {"gfx1032", "NV"},
    {"gfx1100", "GC_11_0_0"},
    {"gfx1101", "GC_11_0_0"},
    {"gfx1102", "GC_11_0_0"},
    {"gfx120",  "GC_12_0_0"},
    {"gfx1250", "",          {64}, 0,         0,   false, false,   true},
    {""},
});
// clang-format on

}  // namespace

const Architecture& architecture_of(const Gpu& gpu) {
  if (!gpu.arch) return kArchitectures.back();
  return *std::ranges::find_if(
      kArchitectures, [&](const Architecture& row) { return gpu.arch->starts_with(row.prefix); });
}

}  // namespace xtopo
