// The layouts are those of Linux's kgd_pp_interface.h. A table is little-endian, and starts with
// its size in two bytes, its format and its revision.
#include "discover/drm.hpp"

#include <array>

namespace xtopo {
namespace {

constexpr std::size_t kPorts = 8;
constexpr unsigned kFirstFixedRevision = 4;
constexpr unsigned kSelfDescribingRevision = 9;

/// Offsets in revisions 4 to 8. The speed follows the width.
struct FixedLayout {
  std::size_t width;
  std::size_t status = 0;  ///< 0 if the revision has none.
};
constexpr auto kFixedLayouts =
    std::to_array<FixedLayout>({{52}, {116}, {64}, {72, 264}, {72, 264}});

/// All ones, which the driver uses for "unset", if the table ends too soon.
std::uint64_t number_at(std::string_view table, std::size_t offset, std::size_t bytes) {
  if (offset + bytes > table.size()) return UINT64_MAX;
  std::uint64_t value = 0;
  while (bytes-- > 0) value = value << 8 | static_cast<unsigned char>(table[offset + bytes]);
  return value;
}

std::optional<int> figure_at(std::string_view table, std::size_t offset, std::size_t bytes) {
  const std::uint64_t value = number_at(table, offset, bytes);
  return value == 0 || value >= UINT16_MAX ? std::nullopt : std::optional(static_cast<int>(value));
}

std::vector<std::uint16_t> statuses_at(std::string_view table, std::size_t offset,
                                       std::size_t bytes, std::size_t ports) {
  std::vector<std::uint16_t> status(ports);
  for (std::size_t port = 0; port < ports; ++port)
    status[port] = static_cast<std::uint16_t>(number_at(table, offset + port * bytes, bytes));
  return status;
}

/// After a count, each entry is a tag of eight bytes and then its values, with no padding.
XgmiMetrics parse_entries(std::string_view table) {
  constexpr unsigned kWidthId = 18;
  constexpr unsigned kSpeedId = 19;
  constexpr unsigned kStatusId = 31;
  XgmiMetrics metrics;
  std::size_t offset = 8;
  for (std::uint64_t left = number_at(table, 4, 4); left > 0 && offset < table.size(); --left) {
    const std::uint64_t tag = number_at(table, offset, 8);
    const std::size_t values = tag & 0x3ff;
    const std::uint64_t id = tag >> 10 & 0x3ff;
    const std::uint64_t type = tag >> 20 & 0xf;  // u8, s8, u16 and so on, up to s64.
    if (type > 7) break;
    const std::size_t bytes = std::size_t{1} << type / 2;
    offset += 8;
    if (id == kWidthId && values > 0) metrics.width = figure_at(table, offset, bytes);
    if (id == kSpeedId && values > 0) metrics.gbit_per_s = figure_at(table, offset, bytes);
    if (id == kStatusId) metrics.status = statuses_at(table, offset, bytes, values);
    offset += values * bytes;
  }
  return metrics;
}

}  // namespace

XgmiMetrics parse_gpu_metrics(std::string_view table) {
  const std::uint64_t revision = number_at(table, 3, 1);
  if (number_at(table, 2, 1) != 1 || revision < kFirstFixedRevision ||
      revision > kSelfDescribingRevision)
    return {};
  if (revision == kSelfDescribingRevision) return parse_entries(table);
  const FixedLayout& layout = kFixedLayouts.at(revision - kFirstFixedRevision);
  return {figure_at(table, layout.width, 2), figure_at(table, layout.width + 2, 2),
          statuses_at(table, layout.status, 2, layout.status == 0 ? 0 : kPorts)};
}

}  // namespace xtopo
