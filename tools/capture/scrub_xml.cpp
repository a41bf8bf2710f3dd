#include "capture/pseudonyms.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "topo/wiring.hpp"
#include "xml/document.hpp"
#include "xml/schema.hpp"

namespace xtopo {
namespace {

/// The attributes that say how a machine is built, and not which machine it is.
bool is_harmless(std::string_view name) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"keep", "cross_clique", "id", "pattern", "crossnic", "nchannels", "speedintra", "speedinter",
       "latencyinter", "typeintra", "typeinter", "samechannels"});
  bool known = std::ranges::count(kOthers, name) > 0;
  const auto look_in = [&](const auto&... elements) {
    (fields(elements,
            [&](std::string_view field, const auto&, auto) { known = known || field == name; }),
     ...);
  };
  look_in(Machine{}, Cpu{}, PciDevice{}, Gpu{}, PeerLink{}, Fabric{}, C2cLink{}, Nic{});
  return known;
}

std::string blanked(std::string_view text) {
  std::string out(text);
  std::ranges::replace_if(
      out, [](char letter) { return kBlanks.find(letter) == std::string_view::npos; }, 'x');
  return out;
}

std::string safe_value(pugi::xml_node node, std::string_view name, std::string_view value,
                       Pseudonyms& pseudonyms) {
  const std::string_view element = node.name();
  if (name == "uuidHigh" || name == "uuidLow") {
    const auto half = [&](const char* which) {
      return values::Uuid::parse(trim(node.attribute(which).value())).value_or(0);
    };
    return hex(pod_pseudonym({half("uuidHigh"), half("uuidLow")})[name == "uuidLow" ? 1 : 0]);
  }
  if (name == "guid" || name == "host_hash") {
    if (const auto id = values::Serial::parse(trim(value))) return hex(pseudonyms.number(*id));
  } else if (name == "name") {
    if (element != "system" && element != "graphs") return pseudonyms.names(value);
  } else if (is_harmless(name)) {
    return std::string(value);
  }
  return blanked(value);
}

}  // namespace

/// Parses a copy in place, with no decoding, so that each value's address gives its place in the
/// text.
std::string scrub_rccl_xml(std::string_view text, Pseudonyms& pseudonyms) {
  constexpr unsigned kAllText = pugi::parse_fragment | pugi::parse_comments | pugi::parse_cdata |
                                pugi::parse_pi | pugi::parse_doctype;
  const std::string original = as_utf8(text);
  std::string parsed = original;
  pugi::xml_document xml;
  // The terminator is included, since pugixml overwrites the last byte.
  if (!xml.load_buffer_inplace(parsed.data(), parsed.size() + 1, kAllText, pugi::encoding_utf8))
    return blanked(original);

  std::string out;
  std::size_t copied = 0;
  const auto replace = [&](std::string_view value, const std::string& replacement) {
    if (value.empty()) return;
    const std::size_t at = value.data() - parsed.data();
    out.append(original, copied, at - copied).append(replacement);
    copied = at + value.size();
  };
  // A search that never succeeds visits every node in the order of the text.
  xml.find_node([&](pugi::xml_node node) {
    replace(node.value(), blanked(node.value()));
    for (const pugi::xml_attribute attribute : node.attributes())
      replace(attribute.value(), safe_value(node, attribute.name(), attribute.value(), pseudonyms));
    return false;
  });
  return out + original.substr(copied);
}

std::string scrub_hwloc_xml(std::string_view text) {
  pugi::xml_document xml;
  xml.load_buffer(text.data(), text.size(),
                  pugi::parse_default | pugi::parse_declaration | pugi::parse_doctype);
  for (const pugi::xpath_node& info : xml.select_nodes("//info[not(ancestor::info)]"))
    info.parent().remove_child(info.node());
  // hwloc's own parser wants "/>" with no space before it, and the prologue on lines of its own.
  std::ostringstream out;
  for (const pugi::xml_node node : xml) {
    node.print(out, "", pugi::format_raw);
    out << '\n';
  }
  return std::move(out).str();
}

}  // namespace xtopo
