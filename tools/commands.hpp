// One function for each subcommand. Each returns the exit status, or throws Error.
#pragma once

#include <string>
#include <vector>

#include "input.hpp"

namespace xtopo::cli {

inline constexpr int kFine = 0;
inline constexpr int kFoundSomething = 1;
inline constexpr int kUnusable = 2;

struct PlanOptions {
  std::optional<int> hosts;
  std::string format = "text";
  std::optional<std::string> graph_file;
  bool list_ranks = false;
};

int show(const Options& options);
int dump(const Options& options);
int paths(const Options& options, const std::vector<std::string>& ends, int hosts);
int plan(const Options& options, const PlanOptions& wanted);
int check(const Options& options, const std::optional<std::string>& graph_file);
int capture(const Options& options, bool keep_identifiers);
int diff(Options options, std::vector<std::string> inputs);
int draw(const Options& options, bool with_rings, int hosts);
int pick(const Options& options, int count, int hosts);
int export_slurm(const Options& options);
int export_labels(const Options& options);
int export_skeleton(const Options& options, const std::optional<std::string>& map_file);

}  // namespace xtopo::cli
