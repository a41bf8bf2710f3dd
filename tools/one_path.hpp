// One path between two named endpoints, with the decisions that bear on it.
#pragma once

#include "output.hpp"
#include "xtopo/paths.hpp"

namespace xtopo::cli {

struct OnePath {
  struct Ruling {
    std::string key;  ///< In JSON.
    std::string title;
    Decision decision;
  };
  std::string from;
  std::string to;
  Path path;
  std::vector<Ruling> rulings;
};

/// Endpoints are written "gpu3", "nic0" or "cpu1". Throws Error if one is not there.
OnePath find_one_path(const Paths& paths, const std::string& from, const std::string& to);

std::string one_path_text(const Paths& paths, const OnePath& one, const Style& style);

}  // namespace xtopo::cli
