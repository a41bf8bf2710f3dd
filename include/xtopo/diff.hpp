// Comparing machines by how they are built. Serial ids, host hashes, device and rank numbers, NIC
// names and the order of a file do not count.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "xtopo/machine.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// Two machines are alike if their structures are equal.
struct Structure {
  struct Part {
    std::map<std::string, std::string> properties;
    std::map<std::string, int> links;  ///< Counts, by far end.
    auto operator<=>(const Part&) const = default;
  };
  std::map<std::string, Part> parts;  ///< By name: "GPU 0000:4d:00.0".
  auto operator<=>(const Structure&) const = default;
};

Structure structure_of(const Machine& machine);

/// A sentence for each way in which `after` differs.
std::vector<std::string> differences(const Structure& before, const Structure& after);

/// Sorts many machines into groups of like ones, and keeps one structure for each.
class Grouping {
 public:
  struct Group {
    Structure structure;
    std::vector<std::string> members;
  };

  void add(std::string name, const Machine& machine);
  /// Largest first; among equals, the one seen first.
  [[nodiscard]] std::vector<Group> groups() const;

 private:
  std::map<Structure, std::size_t> index_;
  std::vector<std::vector<std::string>> members_;
};

}  // namespace xtopo
#pragma GCC visibility pop
