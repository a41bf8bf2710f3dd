// The measurements of rccl-tests or nccl-tests. An empty optional is a value that the output does
// not give. All text is printable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "xtopo/collective.hpp"
#include "xtopo/ids.hpp"

namespace xtopo {

struct Measurement {
  double time_us = 0;
  double algbw_gb_per_s = 0;
  double busbw_gb_per_s = 0;
  std::optional<double> wrong;  ///< The number of wrong elements, if the run counted them.
};

/// A row has at least one of its two measurements.
struct BenchmarkRow {
  std::uint64_t bytes = 0;
  std::string type;       ///< "float".
  std::string operation;  ///< "sum". Empty if there is none.
  std::optional<int> root;
  std::optional<Measurement> out_of_place;
  std::optional<Measurement> in_place;
};

struct BenchmarkDevice {
  Rank rank{};
  std::string host;
  std::optional<PciAddress> address;  ///< Empty for old releases, which print only the bus.
  std::string product = {};           ///< "AMD Instinct MI300X", or empty.
  std::optional<int> process = {};    ///< Tells the processes of a host apart.
};

/// One run of one program.
struct BenchmarkRun {
  std::string where;  ///< "file:line".
  std::string name;   ///< The collective's name in the output, or empty.
  /// The collective that the output names, or else every one that fits the figures. Empty if the
  /// output names an unmodelled one, such as `gather`.
  std::vector<Collective> candidates;
  std::optional<int> ranks;  ///< GPUs, not processes.
  std::optional<int> hosts;
  std::optional<int> gpus_per_process;  ///< Summed over the process's threads.
  std::optional<int> threads;
  std::optional<int> graph_launches;  ///< 0 if no graph was used.
  std::vector<BenchmarkDevice> devices;
  std::vector<BenchmarkRow> rows;  ///< Never empty.
};

}  // namespace xtopo
