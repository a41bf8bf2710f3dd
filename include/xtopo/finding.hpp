// Trouble that does not stop an operation. A finding is returned with the result.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "xtopo/error.hpp"
#include "xtopo/ids.hpp"

namespace xtopo {
class FindingId;  // Declared outside the visibility pragma, so that it is not exported.
}  // namespace xtopo

#pragma GCC visibility push(default)
namespace xtopo {

enum class Severity { note, warning, error };

struct Finding {
  Finding() = default;
  Finding(const FindingId& known_id, Severity level, std::string_view place, std::string_view what,
          std::string_view remedy, std::optional<Bandwidth> loss = {},
          std::vector<PciLocation> at_fault = {});

  std::string id;  ///< Stable between releases. docs/checks.md lists them.
  Severity severity = Severity::note;
  std::string where;  ///< "file:line", a sysfs path, a setting or a device.
  std::string message;
  std::string fix;
  std::optional<Bandwidth> lost;
  /// What is at fault: one device, or the two ends of each link.
  std::vector<PciLocation> devices;
};
using Findings = std::vector<Finding>;

std::string_view to_string(Severity severity);

}  // namespace xtopo
#pragma GCC visibility pop
