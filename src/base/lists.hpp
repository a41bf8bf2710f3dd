#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace xtopo {

/// The result of `convert` for each of `items`. libstdc++ 12's views fail under Clang.
auto transformed(const auto& items, auto convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(convert, item));
  return results;
}

/// Those of `items` that `keep` accepts.
auto filtered(const auto& items, auto keep) {
  std::vector<std::decay_t<decltype(*items.begin())>> kept;
  for (const auto& item : items) {
    if (std::invoke(keep, item)) kept.push_back(item);
  }
  return kept;
}

}  // namespace xtopo
