// Sets of CPUs.
#pragma once

#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace xtopo {

/// The operating system's CPU numbers, ascending.
using CpuSet = std::vector<unsigned>;

/// "0-15,32-47".
std::string to_list(const CpuSet& cpus);

}  // namespace xtopo
#pragma GCC visibility pop
