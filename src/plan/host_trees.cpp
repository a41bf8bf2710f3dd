#include "plan/trees.hpp"

#include <algorithm>
#include <bit>

namespace xtopo {
namespace {

/// A host's lowest set bit is its height. The root, 0, has one child.
TreeHosts binary_tree(int hosts, int host) {
  TreeHosts place;
  if (host == 0) {
    if (hosts > 1)
      place.children = {static_cast<int>(std::bit_floor(static_cast<unsigned>(hosts - 1)))};
    return place;
  }
  const int bit = host & -host;
  const int above = (host - bit) | 2 * bit;
  place.parent = above < hosts ? above : host - bit;
  if (bit > 1) place.children = {host - bit / 2};
  int step = bit / 2;
  while (step > 0 && host + step >= hosts) step /= 2;
  if (step > 0) place.children.push_back(host + step);
  return place;
}

}  // namespace

TreeHosts double_binary_tree(int hosts, int host, int tree) {
  if (tree == 0) return binary_tree(hosts, host);
  const bool mirror = hosts % 2 == 0;
  TreeHosts place = binary_tree(hosts, mirror ? hosts - 1 - host : (host + hosts - 1) % hosts);
  const auto back = [&](int other) { return mirror ? hosts - 1 - other : (other + 1) % hosts; };
  if (place.parent) place.parent = back(*place.parent);
  std::ranges::transform(place.children, place.children.begin(), back);
  return place;
}

}  // namespace xtopo
