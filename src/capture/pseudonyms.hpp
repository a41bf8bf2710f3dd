#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>

namespace xtopo {

/// Replaces ids with random ones, one hex digit at a time. Ids that share a prefix get replacements
/// that do too, so `GPU-<prefix>` in a device list still picks the same GPU. The table is drawn
/// from the system's random source and is never stored, so nobody can work back from the result.
class Pseudonyms {
 public:
  std::string digits(std::string_view hex_digits);
  /// 0, which means "none", stays 0.
  std::uint64_t number(std::uint64_t id);
  /// Replaces the ids inside names: "enx<MAC>", "rocex<GUID>", "GPU-<id>".
  std::string names(std::string_view text);

 private:
  std::random_device random_;
  std::map<std::string, unsigned> shift_after_;  ///< By prefix.
};

}  // namespace xtopo
