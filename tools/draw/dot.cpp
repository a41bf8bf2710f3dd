// Graphviz is run as a program, not linked, so a node needs it installed only to render images.
// Its "nop2" engine keeps the positions and curves that it is given.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include "base/files.hpp"
#include "base/text.hpp"
#include "draw/picture_parts.hpp"

namespace xtopo {
namespace {

constexpr double kPointsPerInch = 72;

/// Escapes quotes, backslashes and ampersands, which Graphviz would interpret.
std::string dot_escaped(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
    if (letter == '&') out += "amp;";
  }
  return out;
}

std::string dot_point(Picture::Point point) {
  return fmt::format("{:.1f},{:.1f}", point.x, point.y);
}

std::string dot_frame(const Picture::Frame& frame) {
  return fmt::format(R"(pos="{}", width={:.3f}, height={:.3f})", dot_point(frame.centre),
                     frame.width / kPointsPerInch, frame.height / kPointsPerInch);
}

std::string dot_pen(const Picture::Pen& pen) {
  return fmt::format(R"({}penwidth={:g}, color="{}")", pen.is_dashed ? "style=dashed, " : "",
                     pen.width, pen.colour);
}

std::string dot_box(const Picture::Box& box) {
  return fmt::format(R"({}, label="{}", fillcolor="{}", {})", dot_frame(box.frame),
                     join(transformed(box.lines, dot_escaped), "\\n"), box.fill,
                     dot_pen(box.border));
}

std::string dot_text(const Picture::Text& text) {
  const double width = look::width_of(text.text, text.size);
  const Picture::Frame frame = {{text.left.x + width / 2, text.left.y}, width, 1.5 * text.size};
  return fmt::format(R"({}, label="{}\l", fontsize={:g}, fontcolor="{}")", dot_frame(frame),
                     dot_escaped(text.text), text.size, text.colour);
}

std::string dot_edge(const Picture::Edge& edge) {
  constexpr double kArrowLength = 8;
  constexpr std::size_t kLongestTooltip = 1000;  // Graphviz refuses very long strings.
  std::vector<Picture::Point> curve = edge.curve;
  std::vector<std::string> points;
  if (edge.pen.has_arrow) {
    // The curve stops where the arrowhead starts.
    Picture::Point& tip = curve.back();
    const Picture::Point before = curve[curve.size() - 2];
    const double part = kArrowLength / std::hypot(tip.x - before.x, tip.y - before.y);
    points.push_back("e," + dot_point(tip));
    tip = {std::lerp(tip.x, before.x, part), std::lerp(tip.y, before.y, part)};
  }
  for (const Picture::Point& point : curve) points.push_back(dot_point(point));
  const bool has_tooltip = !edge.tooltip.empty() && edge.tooltip.size() < kLongestTooltip;
  return fmt::format(R"(pos="{}", {}{}{})", join(points, " "), dot_pen(edge.pen),
                     edge.pen.has_arrow ? ", dir=forward" : "",
                     has_tooltip ? cat(", tooltip=\"", dot_escaped(edge.tooltip), '"') : "");
}

}  // namespace

std::string to_dot(const Picture& picture) {
  std::string out = fmt::format(
      "graph machine {{\n"
      "  graph [layout=nop2, outputorder=edgesfirst, pad=0.2];\n"
      "  node [shape=box, style=\"filled,rounded\", fixedsize=shape, margin=0, fontname=Helvetica, "
      "fontsize={:g}];\n"
      "  edge [arrowsize=0.8];\n",
      look::kTextSize);
  for (std::size_t i = 0; i < picture.boxes.size(); ++i)
    out += fmt::format("  box{} [{}];\n", i, dot_box(picture.boxes[i]));
  out += "  node [shape=none, style=\"\"];\n";
  for (std::size_t i = 0; i < picture.texts.size(); ++i)
    out += fmt::format("  text{} [{}];\n", i, dot_text(picture.texts[i]));
  // An edge must name two nodes, but `pos` decides its route. text0 and text1 always exist.
  for (const Picture::Edge& edge : picture.edges)
    out += fmt::format("  text0 -- text1 [{}];\n", dot_edge(edge));
  return out + "}\n";
}

std::string render_dot(const std::string& dot, const std::string& format) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> in(std::tmpfile());
  const std::unique_ptr<std::FILE, decltype(close)> out(std::tmpfile());
  if (!in || !out || std::fwrite(dot.data(), 1, dot.size(), in.get()) != dot.size() ||
      std::fseek(in.get(), 0, SEEK_SET) != 0) {
    throw Error("draw", "a temporary file cannot be written");
  }

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, fileno(in.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, fileno(out.get()), STDOUT_FILENO);
  std::string program = "dot";
  std::string option = "-T" + format;
  const std::array<char*, 3> arguments = {program.data(), option.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0)
    throw Error("dot", describe(std::errc{error}) + "; install Graphviz, or write a .dot file");

  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw Error("dot", "Graphviz could not draw the machine");
  return read_file(cat("/dev/fd/", fileno(out.get())));
}

}  // namespace xtopo
