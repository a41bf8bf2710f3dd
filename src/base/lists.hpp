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

}  // namespace xtopo
