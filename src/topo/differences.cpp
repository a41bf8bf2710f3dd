#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "topo/structure.hpp"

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

  std::vector<Difference> list() && {
    for (const std::string& name : keys_of(before_, after_)) {
      if (!in_both(name)) {
        found_.push_back({before_.contains(name) ? Kind::missing : Kind::added, name});
      } else {
        compare_properties(name);
        compare_links(name);
      }
    }
    return std::move(found_);
  }

 private:
  using Kind = Difference::Kind;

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
        const auto known = [](const std::string& value) {
          return value.empty() ? std::nullopt : std::optional(value);
        };
        found_.push_back({Kind::changed, name, key, {}, known(was), known(is)});
      } else if (name < partner->first) {
        found_.push_back({Kind::swapped, name, key, partner->first, was, is});
      }
    }
  }

  void compare_links(const std::string& name) {
    for (const std::string& far : keys_of(before_.at(name).links, after_.at(name).links)) {
      const auto [was, is] = links(name, far);
      const bool added_or_removed = before_.contains(far) != after_.contains(far);
      const bool listed = in_both(far) && far < name && links(far, name) == links(name, far);
      if (was == is || added_or_removed || listed) continue;
      found_.push_back({Kind::links, name, {}, far, cat(was), cat(is)});
    }
  }

  const std::map<std::string, Structure::Part>& before_;
  const std::map<std::string, Structure::Part>& after_;
  std::vector<Difference> found_;
};

}  // namespace

std::string_view to_string(Difference::Kind kind) {
  constexpr std::array kNames = {"missing", "added", "changed", "swapped", "links"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Difference& difference) {
  const auto& [kind, device, property, peer, before, after] = difference;
  switch (kind) {
    case Difference::Kind::missing: return device + " is missing";
    case Difference::Kind::added: return device + " is new";
    case Difference::Kind::changed:
      return cat(device, ": ", property.value(), " changed from ", before.value_or("none"), " to ",
                 after.value_or("none"));
    case Difference::Kind::swapped:
      return cat(device, " and ", peer.value(),
                 " swapped their CPU masks (affinity): the first had ", "CPUs ", before.value(),
                 " and now has ", after.value());
    case Difference::Kind::links:
      if (after == "0") return cat(device, " lost its link to ", peer.value());
      if (before == "0") return cat(device, " gained a link to ", peer.value());
      return cat(device, " went from ", before.value(), " to ", after.value(),
                 after == "1" ? " link" : " links", " to ", peer.value());
  }
  return {};
}

std::vector<Difference> differences(const Structure& before, const Structure& after) {
  return Comparison(before, after).list();
}

}  // namespace xtopo
