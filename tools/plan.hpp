#pragma once

#include <functional>

#include "commands.hpp"
#include "output.hpp"
#include "xtopo/graph_file.hpp"

namespace xtopo::cli {

/// All that `xtopo plan` has to say.
struct PlanReport {
  const Paths& paths;
  const Plan& plan;
  std::string graph_file;  ///< Empty if there is none to compare with.
  GraphReview theirs;
  bool list_ranks = false;
};

std::string plan_text(const PlanReport& report, const Style& style);

/// Calls `visit(rank, channel, seat)` for every rank of the job and every channel.
void for_each_seat(const PlanReport& report,
                   const std::function<void(Rank, std::size_t, const Seat&)>& visit);

}  // namespace xtopo::cli
