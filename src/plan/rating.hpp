#pragma once

#include "xtopo/plan.hpp"

namespace xtopo {

/// Counts the hops on each directed link.
class Tally {
 public:
  explicit Tally(const Paths& paths) : paths_(paths), load_(paths.graph().links.size()) {}

  void add_between(std::size_t from, std::size_t to);
  void add_entry(std::size_t nic, std::size_t gpu, double share = 1);
  void add_exit(std::size_t gpu, std::size_t nic, double share = 1);

  /// channels x the least, over links, of capacity / hops.
  [[nodiscard]] Rating rating(std::size_t channels) const;

 private:
  void add(const Path& path, bool to_nic, double share);

  const Paths& paths_;
  std::vector<double> load_;
  Rating worst_;
};

}  // namespace xtopo
