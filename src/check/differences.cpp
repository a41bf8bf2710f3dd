// Two structures to sentences. A change that both ends of a link see is told once.
#include <algorithm>
#include <set>

#include "topo/text.hpp"
#include "xtopo/diff.hpp"

namespace xtopo {
namespace {

template <typename Value>
Value value_or_default(const std::map<std::string, Value>& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? Value{} : found->second;
}

std::set<std::string> keys_of(const auto& a, const auto& b) {
  std::set<std::string> keys;
  for (const auto& entry : a) keys.insert(entry.first);
  for (const auto& entry : b) keys.insert(entry.first);
  return keys;
}

class Comparison {
 public:
  Comparison(const Structure& before, const Structure& after)
      : before_(before.parts), after_(after.parts) {}

  std::vector<std::string> tell() && {
    for (const std::string& name : keys_of(before_, after_)) {
      if (!in_both(name)) {
        sentences_.push_back(name + (before_.contains(name) ? " is missing" : " is new"));
      } else {
        compare_properties(name);
        compare_links(name);
      }
    }
    return std::move(sentences_);
  }

 private:
  [[nodiscard]] bool in_both(const std::string& name) const {
    return before_.contains(name) && after_.contains(name);
  }

  [[nodiscard]] std::pair<std::string, std::string> property(const std::string& name,
                                                             const std::string& key) const {
    return {value_or_default(before_.at(name).properties, key),
            value_or_default(after_.at(name).properties, key)};
  }
  [[nodiscard]] std::pair<int, int> links(const std::string& name, const std::string& far) const {
    return {value_or_default(before_.at(name).links, far),
            value_or_default(after_.at(name).links, far)};
  }

  void compare_properties(const std::string& name) {
    for (const std::string& key :
         keys_of(before_.at(name).properties, after_.at(name).properties)) {
      const std::pair<std::string, std::string> values = property(name, key);
      const auto& [was, is] = values;
      if (was == is) continue;
      const auto partner =
          key != "CPUs" ? before_.end() : std::ranges::find_if(before_, [&](const auto& other) {
            return in_both(other.first) &&
                   property(other.first, key) == std::pair(values.second, values.first);
          });
      if (partner == before_.end()) {
        sentences_.push_back(cat(name, ": ", key, " changed from ", was.empty() ? "none" : was,
                                 " to ", is.empty() ? "none" : is));
      } else if (name < partner->first) {
        sentences_.push_back(cat(name, " and ", partner->first,
                                 " swapped their CPU masks (affinity): the first had CPUs ", was,
                                 " and now has ", is));
      }
    }
  }

  void compare_links(const std::string& name) {
    for (const std::string& far : keys_of(before_.at(name).links, after_.at(name).links)) {
      const auto [was, is] = links(name, far);
      const bool came_or_went = before_.contains(far) != after_.contains(far);
      const bool told = in_both(far) && far < name && links(far, name) == links(name, far);
      if (was == is || came_or_went || told) continue;
      if (is == 0) {
        sentences_.push_back(cat(name, " lost its link to ", far));
      } else if (was == 0) {
        sentences_.push_back(cat(name, " gained a link to ", far));
      } else {
        sentences_.push_back(
            cat(name, " went from ", was, " to ", count_of(is, "link"), " to ", far));
      }
    }
  }

  const std::map<std::string, Structure::Part>& before_;
  const std::map<std::string, Structure::Part>& after_;
  std::vector<std::string> sentences_;
};

}  // namespace

std::vector<std::string> differences(const Structure& before, const Structure& after) {
  return Comparison(before, after).tell();
}

}  // namespace xtopo
