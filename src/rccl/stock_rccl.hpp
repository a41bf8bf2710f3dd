// How stock RCCL handles a machine, a topology file or a graph file, as found by running its code.
#pragma once

#include "plan/follow.hpp"
#include "xml/graph_file.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

struct RcclRun {
  std::size_t channels = 0;
  Bandwidth bandwidth;         ///< The lower of what even and odd hosts deliver.
  bool crosses_rails = false;  ///< Some hop between hosts changes rail.
};

/// `given` holds the file's channels, and must include rings.
RcclRun as_rccl_runs(const Paths& paths, const GraphFile& file, const GivenChannels& given);

/// Findings for what stock RCCL would lose by running the file instead of `plan`.
Findings graph_file_costs(const Paths& paths, const Plan& plan, const GraphFile& file,
                          const GivenChannels& given);

inline constexpr std::size_t kMostGpusHeldToTwoRings = 8;

/// A note if RCCL would stop at two rings on this machine, and so fall short of our plan.
Findings two_ring_cap(const Paths& paths);

/// A note if the search of RCCL 2.28 would fall far short of our plan, between hosts like this one.
Findings stalled_search(const Paths& paths);

/// True only for the boards on which RCCL is known to match a preset that sets its tuning and,
/// between hosts, allows LL128. It has other presets too.
bool matches_known_preset(const Paths& paths);

/// True only for kinds of machine on which RCCL's own plan is known to equal ours.
bool stock_does_as_well(const Paths& paths, const Plan& plan);

/// Faults that RCCL's own parser would meet in a well-formed topology or graph file.
Findings rccl_parser_faults(std::string_view text, const std::string& file);

/// rccl_parser_faults(), plus faults in the values of a topology file. `for_amd` says whether the
/// file is meant for AMD GPUs, which a skeleton file does not show.
Findings check_file(const Machine& file, std::string_view text, bool for_amd);

/// Attributes that an override lacks, and that RCCL would not fill in.
void find_unfilled(const Machine& file, const Machine& overlaid, Findings& findings);

}  // namespace xtopo
