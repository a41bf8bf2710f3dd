#include <algorithm>

#include "base/text.hpp"
#include "draw/picture_parts.hpp"
#include "draw/picture_style.hpp"

namespace xtopo {
namespace {

constexpr double kMarginGap = 26;

/// Takes a line of at most `most` bytes off `text`. It breaks at a space if there is one, and never
/// inside a character.
std::string_view take_caption_line(std::string_view& text, std::size_t most) {
  std::size_t end = text.size() <= most ? text.size() : text.rfind(' ', most);
  if (end == std::string_view::npos || end == 0) {
    const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
    for (end = most; continues_character(text[end]);) --end;
  }
  const std::string_view line = text.substr(0, end);
  text = trim(text.substr(end));
  return line;
}

class Margins {
 public:
  explicit Margins(Picture& picture) : picture_(picture) {
    constexpr double kNarrowestPage = 560;
    double right = picture.boxes.empty() ? 0 : picture.boxes.front().frame.centre.x;
    left_ = right;
    for (const Picture::Box& box : picture.boxes) {
      const auto& [centre, width, height] = box.frame;
      left_ = std::min(left_, centre.x - width / 2);
      right = std::max(right, centre.x + width / 2);
      top_ = std::max(top_, centre.y + height / 2);
      y_ = std::min(y_, centre.y - height / 2);
    }
    width_ = std::max(right - left_, kNarrowestPage);
    y_ -= kMarginGap;
  }

  void add_title(std::string_view title) {
    std::vector<std::string> lines = fold(title, look::kTitleSize, 0);
    std::ranges::reverse(lines);
    double y = top_ + kMarginGap;
    for (std::string& line : lines) {
      picture_.texts.push_back({{left_, y}, std::move(line), look::kTitleSize, look::kInk});
      y += 1.3 * look::kTitleSize;
    }
  }

  void add_legend(const std::vector<LegendEntry>& legend) {
    constexpr double kSample = 27;
    constexpr double kSpace = 6;
    constexpr double kRow = 20;
    double x = left_;
    for (const auto& [meaning, pen, fill] : legend) {
      const double width = kSample + kSpace + look::width_of(meaning, look::kLabelSize);
      if (x > left_ && x + width > left_ + width_) {
        x = left_;
        y_ -= kRow;
      }
      if (fill.empty()) {
        picture_.edges.push_back(
            {{{x, y_}, {x + kSample / 3, y_}, {x + kSample * 2 / 3, y_}, {x + kSample, y_}}, pen});
      } else {
        picture_.boxes.push_back({{{x + kSample / 2, y_}, kSample, 13}, {}, fill, pen});
      }
      picture_.texts.push_back({{x + kSample + kSpace, y_}, meaning, look::kLabelSize, look::kInk});
      x += width + 2 * kSpace;
    }
    y_ -= kMarginGap;
  }

  void add_paragraph(std::string_view text, std::string_view colour) {
    constexpr double kIndent = 18;
    double indent = 0;
    for (std::string& line : fold(text, look::kTextSize, kIndent)) {
      picture_.texts.push_back({{left_ + indent, y_}, std::move(line), look::kTextSize, colour});
      indent = kIndent;
      y_ -= look::kLineHeight + 2;
    }
  }

 private:
  [[nodiscard]] std::vector<std::string> fold(std::string_view text, double size,
                                              double indent) const {
    const auto most = static_cast<std::size_t>((width_ - indent) / look::width_of("x", size));
    std::vector<std::string> lines;
    while (!text.empty()) lines.emplace_back(take_caption_line(text, most));
    return lines;
  }

  Picture& picture_;
  double left_ = 0;
  double width_ = 0;
  double top_ = 0;
  double y_ = 0;  ///< The y of the next line below the machine.
};

}  // namespace

void add_margins(Picture& picture, const std::string& title, const std::vector<LegendEntry>& legend,
                 const std::vector<std::string>& notes,
                 const std::vector<const Finding*>& warnings) {
  Margins margins(picture);
  margins.add_title(printable(title));
  margins.add_legend(legend);
  for (const std::string& note : notes) margins.add_paragraph(note, look::kInk);
  for (std::size_t i = 0; i < warnings.size(); ++i)
    margins.add_paragraph(cat(i + 1, ". ", warnings[i]->id, ": ", warnings[i]->message),
                          look::kFaultColour);
}

}  // namespace xtopo
