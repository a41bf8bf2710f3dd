#include <algorithm>

#include "base/text.hpp"
#include "draw/picture_parts.hpp"

namespace xtopo {
namespace {

/// Breaks `text` into lines that fit `width`: at a space if there is one, and never inside a
/// character.
std::vector<std::string> caption_lines(std::string_view text, double size, double width) {
  const auto most = static_cast<std::size_t>(width / look::width_of("x", size));
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t end = text.size() <= most ? text.size() : text.rfind(' ', most);
    if (end == std::string_view::npos || end == 0) {
      for (end = most; continues_character(text[end]);) --end;
    }
    lines.emplace_back(text.substr(0, end));
    text = trim(text.substr(end));
  }
  return lines;
}

/// Adds rows of at most `page_width`, the first of them at `start`. Returns the y of the last.
double add_legend(Picture& picture, const std::vector<LegendEntry>& legend, Picture::Point start,
                  double page_width) {
  constexpr double kSample = 27;
  constexpr double kSpace = 6;
  constexpr double kRow = 20;
  auto [x, y] = start;
  for (const auto& [meaning, pen, fill] : legend) {
    const double width = kSample + kSpace + look::width_of(meaning, look::kLabelSize);
    if (x > start.x && x + width > start.x + page_width) {
      x = start.x;
      y -= kRow;
    }
    if (fill.empty()) {
      picture.edges.push_back(
          {{{x, y}, {x + kSample / 3, y}, {x + kSample * 2 / 3, y}, {x + kSample, y}}, pen});
    } else {
      picture.boxes.push_back({{}, fill, {{x + kSample / 2, y}, kSample, 13}, pen});
    }
    picture.texts.push_back({{x + kSample + kSpace, y}, meaning, look::kLabelSize, look::kInk});
    x += width + 2 * kSpace;
  }
  return y;
}

}  // namespace

void add_margins(Picture& picture, const std::string& title, const std::vector<LegendEntry>& legend,
                 const std::vector<std::string>& notes, const Findings& warnings) {
  constexpr double kMarginGap = 26;
  constexpr double kNarrowestPage = 560;
  constexpr double kIndent = 18;
  double left = picture.boxes.empty() ? 0 : picture.boxes.front().frame.centre.x;
  double right = left;
  double top = 0;
  double bottom = 0;
  for (const Picture::Box& box : picture.boxes) {
    const auto& [centre, width, height] = box.frame;
    left = std::min(left, centre.x - width / 2);
    right = std::max(right, centre.x + width / 2);
    top = std::max(top, centre.y + height / 2);
    bottom = std::min(bottom, centre.y - height / 2);
  }
  const double page_width = std::max(right - left, kNarrowestPage);

  std::vector<std::string> heading = caption_lines(printable(title), look::kTitleSize, page_width);
  std::ranges::reverse(heading);
  for (double y = top + kMarginGap; std::string& line : heading) {
    picture.texts.push_back({{left, y}, std::move(line), look::kTitleSize, look::kInk});
    y += 1.3 * look::kTitleSize;
  }

  double y = add_legend(picture, legend, {left, bottom - kMarginGap}, page_width) - kMarginGap;
  const auto add_paragraph = [&](std::string_view text, std::string_view colour) {
    double indent = 0;
    for (std::string& line : caption_lines(text, look::kTextSize, page_width - kIndent)) {
      picture.texts.push_back({{left + indent, y}, std::move(line), look::kTextSize, colour});
      indent = kIndent;
      y -= look::kLineHeight + 2;
    }
  };
  for (const std::string& note : notes) add_paragraph(note, look::kInk);
  for (std::size_t i = 0; i < warnings.size(); ++i)
    add_paragraph(cat(i + 1, ". ", warnings[i].id, ": ", warnings[i].message), look::kFaultColour);
}

}  // namespace xtopo
