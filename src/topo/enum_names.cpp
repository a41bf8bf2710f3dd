// The names of path classes, collectives, algorithms and launches, and the bus factors.
#include <array>

#include "base/text.hpp"
#include "xtopo/collective.hpp"
#include "xtopo/path_class.hpp"

namespace xtopo {
namespace {

constexpr std::array<std::string_view, 12> kClassNames = {
    "LOC", "XGMI", "NVB", "C2C", "PIX", "PXB", "P2C", "PXN", "PHB", "SYS", "NET", "DIS"};
constexpr std::array<std::string_view, kCollectives> kCollectiveNames = {
    "all_reduce", "all_gather", "reduce_scatter", "broadcast", "reduce", "alltoall", "sendrecv"};
constexpr std::array<std::string_view, kAlgorithms> kAlgorithmNames = {"ring", "tree", "direct",
                                                                       "hierarchical"};
constexpr std::array<std::string_view, kLaunches> kLaunchNames = {"process", "thread", "graph",
                                                                  "pytorch"};

}  // namespace

std::string_view to_string(PathClass path_class) {
  return kClassNames.at(static_cast<std::size_t>(path_class));
}

std::optional<PathClass> parse_path_class(std::string_view name) {
  if (name == "NVL") return PathClass::xgmi;
  return enumerator_named<PathClass>(kClassNames, name);
}

std::string_view to_string(Collective collective) {
  return kCollectiveNames.at(static_cast<std::size_t>(collective));
}
std::string_view to_string(Algorithm algorithm) {
  return kAlgorithmNames.at(static_cast<std::size_t>(algorithm));
}
std::string_view to_string(Launch launch) {
  return kLaunchNames.at(static_cast<std::size_t>(launch));
}

std::optional<Collective> parse_collective(std::string_view name) {
  return enumerator_named<Collective>(kCollectiveNames, name);
}
std::optional<Algorithm> parse_algorithm(std::string_view name) {
  return enumerator_named<Algorithm>(kAlgorithmNames, name);
}
std::optional<Launch> parse_launch(std::string_view name) {
  return enumerator_named<Launch>(kLaunchNames, name);
}

double bus_factor(Collective collective, double ranks) {
  using enum Collective;
  if (collective == broadcast || collective == reduce || collective == sendrecv) return 1;
  return (collective == all_reduce ? 2 : 1) * (ranks - 1) / ranks;
}

}  // namespace xtopo
