// The output of rccl-tests and nccl-tests: their tables, rccl-tests' CSV, and the JSON of both.
#pragma once

#include <string_view>

#include "base/input_files.hpp"
#include "topo/benchmark_run.hpp"

namespace xtopo {

inline constexpr std::size_t kMaxResultRows = 200'000;  ///< Devices count too.

/// The runs in a file, an archive or a folder, in order. The path "-" is standard input. Throws
/// Error if there is none, or if a CSV or JSON record is malformed.
std::vector<BenchmarkRun> load_results(const std::string& path, InputFiles& files_read);

/// The runs in one file that is in memory. There may be none.
std::vector<BenchmarkRun> read_results(std::string_view text, const std::string& name);

}  // namespace xtopo
