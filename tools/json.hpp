#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "output.hpp"
#include "xtopo/paths.hpp"

/// An unknown value is null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ordered_json& json, const std::optional<T>& value) {
    json = value ? ordered_json(*value) : ordered_json(nullptr);
  }
};

namespace xtopo {

inline void to_json(nlohmann::ordered_json& json, PciAddress address) { json = to_string(address); }
inline void to_json(nlohmann::ordered_json& json, Bandwidth bandwidth) {
  json = bandwidth.gb_per_s;
}
inline void to_json(nlohmann::ordered_json& json, PathClass path_class) {
  json = to_string(path_class);
}

namespace cli {

using Json = nlohmann::ordered_json;

inline Json link_json(const Paths& paths, LinkId id) {
  const Link& link = paths.graph().links[id];
  return {{"from", node_name(paths.machine(), paths.graph(), link.from)},
          {"to", node_name(paths.machine(), paths.graph(), link.to)},
          {"wire", wire_name(link)},
          {"gb_per_s", link.capacity},
          {"assumed", link.assumed}};
}

inline void write_json(const Options& options, const Json& json) {
  write_result(options, json.dump(2) + '\n');
}

}  // namespace cli
}  // namespace xtopo
