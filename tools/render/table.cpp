#include "render/style.hpp"

#include <algorithm>

namespace xtopo {
namespace {

constexpr std::size_t kGap = 2;

/// Counts UTF-8 characters, skipping colour codes.
std::size_t width_of(std::string_view cell) {
  std::size_t width = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (cell[i] == '\x1b') {
      i = std::min(cell.find('m', i), cell.size());
    } else if ((cell[i] & 0xc0) != 0x80) {
      ++width;
    }
  }
  return width;
}

}  // namespace

std::string Table::text(const Style& style) const {
  std::vector<std::size_t> widths(rows_.front().size());
  std::vector<std::vector<std::size_t>> blocks;
  std::size_t used = kPageWidth;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    for (const Row& row : rows_) widths[column] = std::max(widths[column], width_of(row[column]));
    const auto is_blank = [&](const Row& row) { return row[column].empty(); };
    if (column == 0 || std::all_of(rows_.begin() + 1, rows_.end(), is_blank)) continue;
    if (used + kGap + widths[column] > kPageWidth) {
      blocks.push_back({0});
      used = widths[0];
    }
    blocks.back().push_back(column);
    used += kGap + widths[column];
  }

  std::string out;
  for (const std::vector<std::size_t>& block : blocks) {
    if (!out.empty()) out += '\n';
    for (const Row& row : rows_) {
      std::string line;
      for (const std::size_t column : block) {
        line += row[column] + std::string(widths[column] - width_of(row[column]) + kGap, ' ');
      }
      line.erase(line.find_last_not_of(' ') + 1);
      out += (&row == rows_.data() ? style.bold(line) : line) + '\n';
    }
  }
  return out;
}

}  // namespace xtopo
