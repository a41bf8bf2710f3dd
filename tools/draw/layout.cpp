// Places a picture's boxes and routes the curves between them. Graphviz's own layouts tangle a
// mesh, so GPUs and NICs form two columns with the PCIe trees growing outwards, and peer links run
// through the empty corridor between the columns. Fabrics are placed in a row above the corridor.
//
// Each subtree has its own horizontal band and each column its own vertical band, so boxes cannot
// overlap. A Bézier curve stays within the hull of its control points, so a curve whose control
// points are all in the corridor passes behind no box.
#include "draw/picture_parts.hpp"

#include <algorithm>
#include <cmath>

namespace xtopo {
namespace {

using Point = Picture::Point;
using Side = DeviceBox::Side;

constexpr double kRowGap = 12;
constexpr double kForkRoom = 30;  ///< Between columns, in addition to the labels.
constexpr double kFabricGap = 40;

/// Adds `box` and its subtree. A chain of single-child switches is folded into the box's uplink.
void add_subtree(const Graph& graph, const ByNode<std::vector<NodeId>>& children, DeviceBox box,
                 std::vector<DeviceBox>& boxes) {
  const auto is_gpu = [&](NodeId node) { return graph.nodes[node].kind == Node::Kind::gpu; };
  while (box.parent && !is_gpu(box.node) && children[box.node].size() == 1) {
    box.node = children[box.node].front();
    box.uplinks.insert(box.uplinks.begin(), graph.nodes[box.node].up.value());
  }
  // A GPU must face the corridor, so its children are drawn as its siblings.
  const std::optional<std::size_t> parent = is_gpu(box.node) ? box.parent : boxes.size();
  boxes.push_back(box);
  for (const NodeId child : children[box.node])
    add_subtree(graph, children, {child, parent, {graph.nodes[child].up.value()}}, boxes);
}

/// Sets each box's column, and returns the height of the band that its subtree needs.
std::vector<double> measure_bands(std::vector<DeviceBox>& boxes) {
  std::vector<double> bands(boxes.size());
  for (std::size_t i = boxes.size(); i-- > 0;) {
    const DeviceBox& box = boxes[i];
    if (box.side == Side::top) continue;
    bands[i] = std::max(bands[i], box.frame.height + kRowGap);
    if (!box.parent) continue;
    bands[*box.parent] += bands[i];
    boxes[*box.parent].column = std::max(boxes[*box.parent].column, box.column + 1);
  }
  return bands;
}

/// Splits the trees between left and right, and sets each box's y. Returns the total height.
double stack_bands(std::vector<DeviceBox>& boxes, const std::vector<double>& bands) {
  double total = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) total += boxes[i].parent ? 0 : bands[i];

  double left = 0;
  double right = 0;
  std::vector<double> next_top(boxes.size());  // Where a box's next child starts, downwards.
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    DeviceBox& box = boxes[i];
    if (box.side == Side::top) continue;
    const bool fits_left = right == 0 && left + bands[i] / 2 <= total / 2;
    box.side = box.parent ? boxes[*box.parent].side : fits_left ? Side::left : Side::right;
    double& top = box.parent ? next_top[*box.parent] : box.side == Side::left ? left : right;
    next_top[i] = top;
    box.frame.centre.y = -(top + bands[i] / 2);
    top += bands[i];
  }
  for (DeviceBox& box : boxes) box.frame.centre.y += (box.side == Side::left ? left : right) / 2;
  return std::max(left, right);
}

/// Sets the fabrics side by side, above `y`. Returns the width of the row.
double line_up_fabrics(std::vector<DeviceBox>& boxes, double y) {
  double row = 0;
  for (const DeviceBox& box : boxes) row += box.side == Side::top ? box.frame.width + kRowGap : 0;
  double x = (kRowGap - row) / 2;
  for (DeviceBox& box : boxes) {
    if (box.side != Side::top) continue;
    box.frame.centre = {x + box.frame.width / 2, y + box.frame.height / 2};
    x += box.frame.width + kRowGap;
  }
  return row;
}

/// The direction of x that leads from a box to the corridor.
double inwards(const DeviceBox& box) { return box.side == Side::left ? 1 : -1; }

/// A point on the side of `box` that faces the corridor.
Point corridor_port(const DeviceBox& box, double lane) {
  constexpr double kSpread = 10;
  const auto& [centre, width, height] = box.frame;
  if (box.side == Side::top) return {centre.x + lane * kSpread, centre.y - height / 2};
  return {centre.x + inwards(box) * width / 2, centre.y + lane * kSpread};
}

std::vector<Point> polyline(std::initializer_list<Point> corners) {
  std::vector<Point> curve;
  for (const Point& to : corners) {
    if (!curve.empty()) {
      const Point from = curve.back();
      for (const double part : {1.0 / 3, 2.0 / 3})
        curve.push_back({std::lerp(from.x, to.x, part), std::lerp(from.y, to.y, part)});
    }
    curve.push_back(to);
  }
  return curve;
}

}  // namespace

std::vector<DeviceBox> device_boxes(const Graph& graph, const std::set<NodeId>& hidden) {
  ByNode<std::vector<NodeId>> children(graph.nodes.size());
  for (const NodeId node : graph.nodes.indices()) {
    if (const auto up = graph.nodes[node].up) children[graph.links[*up].to].push_back(node);
  }
  std::vector<DeviceBox> boxes;
  for (const NodeId node : graph.nodes.indices()) {
    const Node::Kind kind = graph.nodes[node].kind;
    if (kind == Node::Kind::cpu && !children[node].empty() && !hidden.contains(node))
      add_subtree(graph, children, {node}, boxes);
    if (kind == Node::Kind::fabric) boxes.push_back({.node = node, .side = Side::top});
  }
  if (boxes.empty() && !graph.nodes.empty()) boxes.emplace_back();
  return boxes;
}

void arrange(std::vector<DeviceBox>& boxes, double label_width, bool is_busy) {
  constexpr double kNarrowest = 24;  // These are half the corridor's width.
  constexpr double kNarrowestBusy = 110;
  constexpr double kBusyPerHeight = 0.32;

  const double height = stack_bands(boxes, measure_bands(boxes));
  const double fabrics = line_up_fabrics(boxes, height / 2 + kFabricGap);
  const double corridor = std::max(
      fabrics / 2, is_busy ? std::max(kNarrowestBusy, kBusyPerHeight * height) : kNarrowest);

  std::vector<double> widths;
  for (const DeviceBox& box : boxes) {
    if (box.side == Side::top) continue;
    if (box.column >= std::ssize(widths)) widths.resize(box.column + 1);
    widths[box.column] = std::max(widths[box.column], box.frame.width);
  }
  std::vector<double> starts = {corridor};
  for (const double width : widths)
    starts.push_back(starts.back() + width + label_width + kForkRoom);
  for (DeviceBox& box : boxes) {
    if (box.side == Side::top) continue;
    box.frame.width = widths[box.column];
    box.frame.centre.x = -inwards(box) * (starts[box.column] + box.frame.width / 2);
  }
}

/// The uplink turns in the gap next to the parent, and then runs along the child's band.
UplinkRoute route_uplink(const DeviceBox& parent, const DeviceBox& child, double label_width) {
  constexpr double kFork = 16;
  constexpr double kLabelGap = 7;
  const Point start = corridor_port(parent, 0);
  const Point end = {child.frame.centre.x - inwards(child) * child.frame.width / 2,
                     child.frame.centre.y};
  const double fork = start.x + inwards(parent) * kFork;
  const double label = inwards(child) > 0 ? end.x - kLabelGap - label_width : end.x + kLabelGap;
  return {polyline({start, {fork, start.y}, {fork, end.y}, end}), {label, end.y + kLabelGap}};
}

std::vector<Point> route_across(const DeviceBox& from, const DeviceBox& to, double lane) {
  const Point start = corridor_port(from, lane);
  const Point end = corridor_port(to, lane);
  const bool from_top = from.side == Side::top;
  const bool to_top = to.side == Side::top;
  if (from_top && to_top) {
    constexpr double kSag = 30;
    const double y = std::min(start.y, end.y) - kSag;
    return {start, {start.x, y}, {end.x, y}, end};
  }
  if (from_top || to_top) {
    const Point corner = from_top ? Point{start.x, end.y} : Point{end.x, start.y};
    return {start, corner, corner, end};
  }
  if (from.side != to.side) return polyline({start, end});

  // Boxes on the same side are joined by an arc. Longer arcs reach further, so that arcs nest.
  constexpr double kLeastReach = 22;
  constexpr double kReachPerLength = 0.3;
  const double length = std::abs(end.y - start.y);
  const double reach = (kLeastReach + kReachPerLength * length) * (1 + lane / 5);
  const double x = start.x + inwards(from) * std::min(reach, 1.5 * std::abs(start.x));
  return {start, {x, std::lerp(start.y, end.y, 0.1)}, {x, std::lerp(start.y, end.y, 0.9)}, end};
}

}  // namespace xtopo
