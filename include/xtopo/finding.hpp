// Trouble that does not stop an operation. A finding is returned with the result.
#pragma once

#include <array>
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
  /// The names of the hosts that it is about. Empty if it is about the whole job, or the hosts have
  /// no names.
  std::vector<std::string> hosts;
  std::vector<PciLocation> devices;  ///< The devices at fault, each listed once.
  /// The links at fault, by their two ends. Each end is in `devices` too.
  std::vector<std::array<PciLocation, 2>> links;
  std::size_t summary_size = std::string::npos;  ///< How much of `message` precedes its details.

  void add_device(PciLocation device);
  void add_link(PciLocation one, PciLocation other);
  /// Appends a sentence to the message.
  void add_detail(std::string_view sentence);
  /// Starts the message with the first few of `hosts`, as in "on gpu1, gpu2: ".
  void name_hosts_in_message();
  /// The message without the sentences that add_detail() appended.
  [[nodiscard]] std::string_view summary() const {
    return std::string_view(message).substr(0, summary_size);
  }
};
using Findings = std::vector<Finding>;

std::string_view to_string(Severity severity);
/// Whether any of the findings is a warning or an error.
bool has_warning(const Findings& findings);

}  // namespace xtopo
#pragma GCC visibility pop
