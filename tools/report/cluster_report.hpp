// The output of `xtopo cluster`: text, JSON and a host file for launchers.
#pragma once

#include "input/input.hpp"
#include "render/style.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {

struct ClusterReport {
  const Input& input;
  JobRating rating;  ///< Its findings include those about the input and its log.
  bool is_healthy = true;
  // How many hops of a ring leave a leaf switch. Empty if there is no network.
  std::optional<int> leaf_crossings = {};
  std::optional<int> leaf_crossings_as_given = {};  ///< For the same hosts in the input's order.
};

/// Rates the input's job, or a job of its best hosts.
ClusterReport report_cluster(const Input& input, std::optional<int> choose = {});

std::string to_text(const ClusterReport& report, const Style& style);
std::string to_json(const ClusterReport& report);

/// The job's hosts in order, with a line for each rank, as mpirun and SLURM_HOSTFILE expect. Throws
/// Error if a launcher could misread a host's name, or if the name stands for a pod.
std::string host_file(const ClusterReport& report);

}  // namespace xtopo
