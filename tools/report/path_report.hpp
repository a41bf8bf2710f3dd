// `xtopo paths`: every path as a matrix, or one path with the decisions that affect it.
#pragma once

#include "render/style.hpp"
#include "topo/device_name.hpp"
#include "xtopo/paths.hpp"

namespace xtopo {

struct MatrixReport {
  const Paths& paths;
};
std::string to_text(const MatrixReport& report, const Style& style);
std::string to_json(const MatrixReport& report);

struct PathReport {
  struct NamedDecision {
    std::string key;  ///< The JSON key.
    std::string title;
    Decision decision;
  };
  const Paths& paths;
  DeviceName from;
  DeviceName to;
  Path path = {};
  std::vector<NamedDecision> decisions = {};
};
/// Each end is a device name, rank, bus id or NIC name. Throws Error if either is not visible.
PathReport report_path(const Paths& paths, const std::string& from, const std::string& to);
std::string to_text(const PathReport& report, const Style& style);
std::string to_json(const PathReport& report);

enum class Cells { links, bandwidth };

/// The paths between GPUs, with one row per physical GPU, since a GPU's partitions share its links.
std::string gpu_matrix(const Paths& paths, Cells cells, const Style& style);

}  // namespace xtopo
