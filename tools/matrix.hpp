// Path matrices with a row for each physical GPU, since its partitions share its wires.
#pragma once

#include "output.hpp"
#include "xtopo/paths.hpp"

namespace xtopo::cli {

enum class Cells { links, bandwidth };

std::string gpu_matrix(const Paths& paths, Cells cells, const Style& style);
std::string nic_matrix(const Paths& paths, const Style& style);
std::string cpu_matrix(const Paths& paths, const Style& style);

/// "gpu3", or "gpu8-15" for several of `machine.gpus`.
std::string gpu_label(const Machine& machine, const std::vector<std::size_t>& gpus);
std::string nic_label(const Nic& nic);

}  // namespace xtopo::cli
