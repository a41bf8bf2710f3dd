// The files that NCCL_GRAPH_FILE names, and the strings of NCCL_RINGS.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "xtopo/plan.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// A graph file as it is written. It names devices only by number.
struct GraphFile {
  struct Step {
    bool is_nic = false;
    int host = 0;  ///< Within a pod.
    Dev dev{};
    std::optional<Rank> rank = {};  ///< If given, RCCL ignores `dev`.
    int line = 0;
  };
  struct Steps {
    std::vector<Step> steps;
    int line = 0;
  };
  struct Graph {
    static constexpr int kRings = 0;
    static constexpr int kTrees = 1;
    static constexpr int kNvls = 3;

    int id = kRings;
    int pattern = 0;
    int cross_nic = 0;
    std::optional<int> declared_channels;
    double speed_intra = 0;
    double speed_inter = 0;
    PathClass type_intra = PathClass::loc;
    PathClass type_inter = PathClass::pix;
    std::vector<Steps> channels;
    int line = 0;
  };

  std::string file;
  std::vector<std::string> comment;  ///< Lines. Written, but not read.
  std::vector<Graph> graphs;
};

/// Throws Error, with the line, if `text` is malformed.
GraphFile read_graph_file(std::string_view text, const std::string& file);
std::string write_graph_file(const GraphFile& graphs);

GraphFile graph_file_of(const Paths& paths, const Plan& plan);
std::string rings_string(const Paths& paths, const Plan& plan);
/// A warning if RCCL may number the NICs of a plan differently.
Findings numbering_caveats(const Paths& paths, const Plan& plan);

/// Somebody's graph file, held against a machine.
struct GraphReview {
  Findings findings;                  ///< An error means that a job would fail or hang.
  std::vector<Channel> rings = {};    ///< Empty if it has none, or any error.
  std::vector<Channel> trees = {};    ///< Likewise.
  std::optional<Rating> rating = {};  ///< Of the rings.
  bool swaps_on_odd_hosts = false;
};
GraphReview review(const Paths& paths, const GraphFile& graphs);

/// `plan` with the file's rings and trees in place of its own. Trees that the file lacks are made
/// from its rings. Throws Error if the file does not fit the job.
Plan follow(const Paths& paths, const GraphFile& graphs, Plan plan);

/// A note if the file's rings deliver less than ours.
Findings shortfall_of(const GraphFile& graphs, Bandwidth theirs, Bandwidth ours);

/// Whether its channels pass through NICs.
bool spans_hosts(const GraphFile& graphs);

}  // namespace xtopo
#pragma GCC visibility pop
