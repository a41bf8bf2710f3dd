// How xtopo reports trouble: an Error ends an operation, a Finding travels with its result.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "xtopo/ids.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// Input that cannot be used. `what()` reads "place: cause".
class Error : public std::runtime_error {
 public:
  Error(std::string_view where, std::string_view cause);
};

enum class Severity { note, warning, error };

struct Finding {
  std::string id;  ///< Stable between releases.
  Severity severity = Severity::note;
  std::string where;  ///< "file:line", a sysfs path, a setting or a device.
  std::string message;
  std::string fix;
  std::optional<Bandwidth> lost = {};
  std::vector<PciAddress> devices =
      {};  ///< What is at fault: one device, or the two ends of each link.
};
using Findings = std::vector<Finding>;

std::string_view to_string(Severity severity);

/// `text` with control characters and bytes that are not UTF-8 spelled `\xNN`.
std::string printable(std::string_view text);

}  // namespace xtopo
#pragma GCC visibility pop
