// Compares machines by structure. Serial ids, host hashes, device and rank numbers, NIC names and
// the order of entries in a file are ignored.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "xtopo/machine.hpp"

namespace xtopo {

/// Two machines are alike if their structures are equal.
struct Structure {
  struct Part {
    std::map<std::string, std::string> properties;
    std::map<std::string, int> links;  ///< The number of links to each peer.
    auto operator<=>(const Part&) const = default;
  };
  std::map<std::string, Part> parts;  ///< By name: "GPU 0000:4d:00.0".
  auto operator<=>(const Structure&) const = default;
};

/// A property that only a system shows. Machines do not differ in it unless both have it.
inline constexpr std::string_view kMemoryMode = "memory partition mode";

Structure structure_of(const Machine& machine);
/// structure_of(), plus the properties that affect a multi-host plan, such as each port's rail and
/// network, and the link speeds that a file gives.
Structure job_structure_of(const Machine& machine);
/// job_structure_of(), without the names of NICs and the numbers of PCI domains.
Structure shape_of(const Machine& machine);
std::uint64_t hash_of(const Structure& structure);

/// One way in which a machine differs from another.
struct Difference {
  enum class Kind {
    missing,  ///< `device` is only in the first machine.
    added,    ///< `device` is only in the second machine.
    changed,  ///< The value of `property` differs.
    swapped,  ///< `device` and `peer` have exchanged values of `property`.
    links,    ///< The number of links from `device` to `peer` differs.
  };
  Kind kind = Kind::changed;
  std::string device;
  std::optional<std::string> property = {};
  std::optional<std::string> peer = {};
  std::optional<std::string> before = {};
  std::optional<std::string> after = {};
};
std::string_view to_string(Difference::Kind kind);
std::string to_string(const Difference& difference);

/// A change to a link is listed once, not once for each end.
std::vector<Difference> differences(const Structure& before, const Structure& after);

}  // namespace xtopo
