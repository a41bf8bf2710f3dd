// `xtopo pick`
#pragma once

#include "render/style.hpp"
#include "xtopo/pick.hpp"
#include "xtopo/survey.hpp"

namespace xtopo {

struct SharedWires {
  struct Wire {
    std::string name;  ///< "XGMI x1".
    std::string from;
    std::string to;  ///< The same as `from` for a GPU's inner fabric.
    Bandwidth capacity;
  };
  std::vector<Dev> left_over;  ///< Unchosen partitions of the chosen GPUs, visible or not.
  std::vector<Wire> wires;     ///< One entry covers both directions.
};

struct PickReport {
  const Survey& input;
  PickGoal goal;
  Pick chosen;
  SharedWires shared;
};
PickReport report_pick(const Survey& input, int count, int hosts, PickGoal goal);
std::string to_text(const PickReport& report, const Style& style);
std::string to_json(const PickReport& report);

}  // namespace xtopo
