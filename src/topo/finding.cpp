#include "xtopo/finding.hpp"

#include <array>

#include "base/finding_ids.hpp"
#include "base/text.hpp"

namespace xtopo {

Finding::Finding(const FindingId& known_id, Severity level, std::string_view place,
                 std::string_view what, std::string_view remedy, std::optional<Bandwidth> loss,
                 std::vector<PciLocation> at_fault)
    : id(known_id.name()),
      severity(level),
      where(printable(place)),
      message(printable(what)),
      fix(printable(remedy)),
      lost(loss),
      devices(std::move(at_fault)) {}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames = {"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

}  // namespace xtopo
