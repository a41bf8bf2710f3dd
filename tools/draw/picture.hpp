// The picture that `xtopo draw` makes. xtopo decides the geometry, and Graphviz only renders it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "xtopo/plan.hpp"

namespace xtopo {

/// Text in a picture is printable, and lengths are in points.
struct Picture {
  /// y grows upwards.
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Frame {
    Point centre;
    double width = 0;
    double height = 0;
  };
  struct Pen {
    std::string_view colour;
    double width = 1;
    bool is_dashed = false;
    bool has_arrow = false;
  };

  struct Box {
    std::vector<std::string> lines;
    std::string_view fill;
    Frame frame = {};
    Pen border = {};
  };
  struct Edge {
    /// The start, and then three points for each cubic Bézier curve.
    std::vector<Point> curve;
    Pen pen;
    std::string tooltip = {};
  };
  struct Text {
    Point left;  ///< The middle of its left end.
    std::string text;
    double size = 0;
    std::string_view colour;
  };

  std::vector<Box> boxes;
  std::vector<Edge> edges;  ///< Later edges are drawn on top.
  std::vector<Text> texts;
};

struct PictureOptions {
  std::string name;  ///< The input's name, for the title.
  std::span<const Channel> rings = {};
  std::optional<int> only_ring = {};
};

/// Lists warnings and errors in full, and marks their devices. Throws Error if `only_ring` is not
/// one of the rings.
Picture picture_of(const Paths& paths, const Findings& findings, const PictureOptions& options);

std::string to_dot(const Picture& picture);

/// Runs Graphviz's `dot` with `format` "svg" or "png". Throws Error if `dot` is missing or fails.
std::string render_dot(const std::string& dot, const std::string& format);

}  // namespace xtopo
