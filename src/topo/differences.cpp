#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "topo/structure.hpp"

namespace xtopo {
namespace {

/// By key, the values before and after. Where a key is absent, its value is empty or 0.
template <typename Value>
using Changes = std::map<std::string, std::pair<Value, Value>>;

template <typename Value>
Changes<Value> changes_between(const std::map<std::string, Value>& before,
                               const std::map<std::string, Value>& after) {
  Changes<Value> changes;
  for (const auto& [key, value] : before) changes[key].first = value;
  for (const auto& [key, value] : after) changes[key].second = value;
  std::erase_if(changes,
                [](const auto& entry) { return entry.second.first == entry.second.second; });
  return changes;
}

bool has_change(const auto& changes, const std::string& key, const auto& values) {
  return changes.contains(key) && changes.at(key) == values;
}

/// Adds the changes to the properties of the part `name`. `all` has those of every changed part.
void add_properties(const std::map<std::string, Changes<std::string>>& all, const std::string& name,
                    std::vector<Difference>& found) {
  const auto known = [](const std::string& value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  for (const auto& [key, values] : all.at(name)) {
    const auto& [was, is] = values;
    if (key == kMemoryMode && (was.empty() || is.empty())) continue;
    const auto mirrors = [&key = key, swapped = std::pair(is, was)](const auto& other) {
      return has_change(other.second, key, swapped);
    };
    const auto partner = key == "CPUs" ? std::ranges::find_if(all, mirrors) : all.end();
    if (partner == all.end()) {
      found.push_back({Difference::Kind::changed, name, key, {}, known(was), known(is)});
    } else if (name < partner->first) {
      found.push_back({Difference::Kind::swapped, name, key, partner->first, was, is});
    }
  }
}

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
  std::vector<Difference> found;
  std::map<std::string, Changes<std::string>> properties;
  std::map<std::string, Changes<int>> links;
  for (const auto& [name, part] : before.parts) {
    if (!after.parts.contains(name)) {
      found.push_back({Difference::Kind::missing, name});
    } else if (const Structure::Part& now = after.parts.at(name); now != part) {
      properties[name] = changes_between(part.properties, now.properties);
      links[name] = changes_between(part.links, now.links);
    }
  }
  for (const auto& [name, part] : after.parts) {
    if (!before.parts.contains(name)) found.push_back({Difference::Kind::added, name});
  }
  for (const auto& [name, own] : links) {
    add_properties(properties, name, found);
    for (const auto& [far, counts] : own) {
      const bool added_or_removed = before.parts.contains(far) != after.parts.contains(far);
      const bool listed =
          far < name && links.contains(far) && has_change(links.at(far), name, counts);
      if (added_or_removed || listed) continue;
      found.push_back(
          {Difference::Kind::links, name, {}, far, cat(counts.first), cat(counts.second)});
    }
  }
  std::ranges::stable_sort(found, {}, &Difference::device);
  return found;
}

}  // namespace xtopo
