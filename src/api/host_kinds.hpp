// Finds the hosts that are alike. They share one survey, so memory and the time to plan grow with
// the kinds of host, and not with their number.
#pragma once

#include <map>

#include "topo/structure.hpp"
#include "xtopo/job.hpp"

namespace xtopo {

class HostKinds {
 public:
  /// Hosts that differ only in the names of NICs and the numbers of PCI domains are alike, unless a
  /// name matters or `keeps_names` is set.
  explicit HostKinds(bool keeps_names = false) : keeps_names_(keeps_names) {}

  /// A host with its own pod and health. Its survey is an earlier host's if the two are alike.
  Host add(std::string name, std::shared_ptr<const Survey> survey);

 private:
  /// The problems found while loading a host, and its structure.
  using Key = std::pair<std::string, Structure>;
  struct Shape {
    std::shared_ptr<const Survey> survey;
    std::optional<bool> is_faulty = {};  ///< Judged when a second host has the shape.
  };

  bool keeps_names_;
  std::map<Key, Shape> shapes_;
  std::map<Key, std::shared_ptr<const Survey>> exact_;
};

}  // namespace xtopo
