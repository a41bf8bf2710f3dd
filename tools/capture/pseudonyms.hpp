#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <string_view>

namespace xtopo {

/// Replaces ids with random ones, one hex digit at a time. Ids that share a prefix get replacements
/// that do too, so `GPU-<prefix>` in a device list still picks the same GPU. The table is drawn
/// from the system's random source and is never stored, so nobody can work back from the result.
class Pseudonyms {
 public:
  std::string own_host;  ///< The captured host's name, up to its first dot.
  /// Devices' names in lower case, such as "enx<mac>" or "gpu-<id>", so that the start of such an
  /// id is known too.
  std::set<std::string> known_names;

  std::string digits(std::string_view hex_digits);
  /// 0, which means "none", stays 0.
  std::uint64_t number(std::uint64_t id);
  std::string host(std::string_view name);
  /// Replaces every run of hex digits that is as long as a MAC, or that starts the id in a known
  /// name.
  std::string ids(std::string_view text);
  /// The same for text that a user chose, where the host's name is replaced too.
  std::string names(std::string_view text);

 private:
  std::random_device random_;
  std::map<std::string, unsigned> shift_after_;  ///< By prefix.
};

/// A topology or graph file with its ids replaced, and its comments and unknown values blanked.
/// Lines and layout stay, so findings about it do too.
std::string scrub_rccl_xml(std::string_view text, Pseudonyms& pseudonyms);

/// hwloc's XML without its `<info>` elements, which hold the host name and serial numbers.
std::string scrub_hwloc_xml(std::string_view text);

}  // namespace xtopo
