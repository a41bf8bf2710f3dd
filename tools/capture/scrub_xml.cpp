#include "capture/pseudonyms.hpp"

#include <algorithm>
#include <array>
#include <sstream>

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

/// Parses a copy in place, with no decoding, so that each value's address gives its place in the
/// text.
class Scrubber final : public pugi::xml_tree_walker {
 public:
  Scrubber(std::string text, Pseudonyms& pseudonyms)
      : text_(std::move(text)), parsed_(text_), pseudonyms_(pseudonyms) {}

  std::string scrub() && {
    constexpr unsigned kAllText = pugi::parse_fragment | pugi::parse_comments | pugi::parse_cdata |
                                  pugi::parse_pi | pugi::parse_doctype;
    pugi::xml_document xml;
    // The terminator is included, since pugixml overwrites the last byte.
    if (!xml.load_buffer_inplace(parsed_.data(), parsed_.size() + 1, kAllText, pugi::encoding_utf8))
      return blanked(text_);
    xml.traverse(*this);
    return out_ + text_.substr(copied_);
  }

  bool for_each(pugi::xml_node& node) override {
    replace(node.value(), blanked(node.value()));
    for (const pugi::xml_attribute attribute : node.attributes())
      replace(attribute.value(), safe_value(node.name(), attribute.name(), attribute.value()));
    return true;
  }

 private:
  std::string safe_value(std::string_view element, std::string_view name, std::string_view value) {
    const bool is_uuid = name == "uuidHigh" || name == "uuidLow";
    if (is_uuid || name == "guid" || name == "host_hash") {
      const std::optional<std::uint64_t> id =
          is_uuid ? values::Uuid::parse(trim(value)) : values::Serial::parse(trim(value));
      if (id) return hex(pseudonyms_.number(*id));
    } else if (name == "name") {
      if (element != "system" && element != "graphs") return pseudonyms_.names(value);
    } else if (is_harmless(name)) {
      return std::string(value);
    }
    return blanked(value);
  }

  void replace(std::string_view original, const std::string& replacement) {
    if (original.empty()) return;
    const std::size_t at = original.data() - parsed_.data();
    out_.append(text_, copied_, at - copied_).append(replacement);
    copied_ = at + original.size();
  }

  std::string text_;
  std::string parsed_;
  Pseudonyms& pseudonyms_;
  std::string out_;
  std::size_t copied_ = 0;
};

}  // namespace

std::string scrub_rccl_xml(std::string_view text, Pseudonyms& pseudonyms) {
  return Scrubber(as_utf8(text), pseudonyms).scrub();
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
