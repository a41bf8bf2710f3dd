// The operations of a collectives library, and the ways to run them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#pragma GCC visibility push(default)
namespace xtopo {

enum class Collective : std::uint8_t {
  all_reduce,
  all_gather,
  reduce_scatter,
  broadcast,
  reduce,
  alltoall,
  sendrecv
};

enum class Algorithm : std::uint8_t {
  ring,
  tree,          ///< A chain inside each host, and two binary trees across hosts.
  direct,        ///< Every rank sends straight to the ranks that need its data.
  hierarchical,  ///< Rings inside each host, and in turn rings across hosts, one for each rank.
};

enum class Launch : std::uint8_t {
  process,  ///< A process for each GPU.
  thread,   ///< One thread for all of a host's GPUs, as with rccl-tests' `-g 8`.
  graph,    ///< Replayed from a HIP graph.
  pytorch,
};

inline constexpr std::size_t kCollectives = 7;
inline constexpr std::size_t kAlgorithms = 4;
inline constexpr std::size_t kLaunches = 4;

// Names are those of the enumerators.
std::string_view to_string(Collective collective);
std::string_view to_string(Algorithm algorithm);
std::string_view to_string(Launch launch);
std::optional<Collective> parse_collective(std::string_view name);
std::optional<Algorithm> parse_algorithm(std::string_view name);
std::optional<Launch> parse_launch(std::string_view name);

/// busbw / algbw, as rccl-tests defines it.
double bus_factor(Collective collective, double ranks);

}  // namespace xtopo
#pragma GCC visibility pop
