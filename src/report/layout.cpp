#include "report/layout.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace xtopo {
namespace {

constexpr double kGpuRow = 0.95;
constexpr double kOtherRow = 0.6;
constexpr double kColumn = 2.5;
constexpr double kNarrowestGap = 0.5;  ///< From the middle to a GPU.

class Layout {
 public:
  explicit Layout(const Graph& graph) : graph_(graph), children_(graph.nodes.size()) {
    for (const NodeId node : graph.nodes.indices()) {
      if (const auto up = graph.nodes[node].up) children_[graph.links[*up].to].push_back(node);
    }
  }

  std::vector<Box> arrange() && {
    std::vector<NodeId> roots;
    for (const NodeId node : graph_.nodes.indices()) {
      const Node::Kind kind = graph_.nodes[node].kind;
      if (kind == Node::Kind::cpu && !children_[node].empty()) roots.push_back(node);
      if (kind == Node::Kind::fabric)
        boxes_.push_back({node, 0, -kGpuRow * static_cast<double>(boxes_.size())});
    }
    if (roots.empty() && !graph_.nodes.empty()) roots.emplace_back();
    const std::size_t first = boxes_.size();
    const auto middle = roots.begin() + (std::ssize(roots) + 1) / 2;
    stack({roots.begin(), middle}, true);
    stack({middle, roots.end()}, false);

    double top = -1e9;
    double bottom = 1e9;
    bool has_chords = false;
    for (const Box& box : boxes_) {
      if (graph_.nodes[box.node].kind != Node::Kind::gpu) continue;
      top = std::max(top, box.y);
      bottom = std::min(bottom, box.y);
      has_chords = has_chords || !graph_.nodes[box.node].across.empty();
    }
    const double radius = has_chords ? (top - bottom) * 0.52 : 0;
    const double gap = kNarrowestGap + (first > 0 ? kBoxWidth / 2 : 0) + kBoxWidth / 2;
    for (Box& box : std::span(boxes_).subspan(first)) {
      const bool is_gpu = graph_.nodes[box.node].kind == Node::Kind::gpu;
      const double rise = is_gpu ? box.y - (top + bottom) / 2 : 0;
      const double bulge = std::sqrt(std::max(0.0, radius * radius - rise * rise));
      // So far x has counted the columns from the leaves.
      box.x = (gap + kSquash * bulge + kColumn * box.x) * (box.on_left ? -1 : 1);
    }
    return std::move(boxes_);
  }

 private:
  static constexpr double kSquash = 0.8;

  /// Lays out one side, centred on y = 0.
  void stack(const std::vector<NodeId>& roots, bool on_left) {
    const std::size_t first = boxes_.size();
    height_ = 0;
    for (const NodeId root : roots) place({root, 0, 0, on_left});
    for (Box& box : std::span(boxes_).subspan(first)) box.y = height_ / 2 - box.y;
  }

  Box place(Box box) {
    while (box.parent && children_[box.node].size() == 1) {
      box.node = children_[box.node].front();
      box.uplinks.insert(box.uplinks.begin(), graph_.nodes[box.node].up.value());
    }
    const double top = height_;
    for (const NodeId child : children_[box.node]) {
      box.x = std::max(
          box.x,
          place({child, 0, 0, box.on_left, box.node, {graph_.nodes[child].up.value()}}).x + 1);
    }
    if (children_[box.node].empty())
      height_ += graph_.nodes[box.node].kind == Node::Kind::gpu ? kGpuRow : kOtherRow;
    box.y = (top + height_) / 2;
    return boxes_.emplace_back(std::move(box));
  }

  const Graph& graph_;
  ByNode<std::vector<NodeId>> children_;
  std::vector<Box> boxes_;
  double height_ = 0;
};

}  // namespace

std::vector<Box> lay_out(const Graph& graph) { return Layout(graph).arrange(); }

}  // namespace xtopo
