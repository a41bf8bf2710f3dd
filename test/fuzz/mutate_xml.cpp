// Changing bytes nearly always breaks XML, so most mutations change the tree instead.
#include <pugixml.hpp>
#include <random>
#include <sstream>

#include "fuzz/mutate.hpp"

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  pugi::xml_document xml;
  if (random() % 5 == 0 || !xml.load_buffer(data, size)) return LLVMFuzzerMutate(data, size, most);

  const pugi::xpath_node_set nodes = xml.select_nodes("//*");
  const pugi::xpath_node_set attributes = xml.select_nodes("//@*");
  if (attributes.empty()) return LLVMFuzzerMutate(data, size, most);
  const auto any = [&](const pugi::xpath_node_set& set) { return set[random() % set.size()]; };
  pugi::xml_node node = any(nodes).node();
  const pugi::xpath_node chosen = any(attributes);
  pugi::xml_attribute attribute = chosen.attribute();
  switch (random() % 8) {
    case 0: node.parent().remove_child(node); break;
    case 1: node.parent().append_copy(node); break;
    case 2: any(nodes).node().parent().append_move(node); break;
    case 3: chosen.parent().remove_attribute(attribute); break;
    case 4:
      attribute = node.find_node([&](pugi::xml_node other) {
                        return !other.attribute(attribute.name()).empty();
                      })
                      .attribute(attribute.name())
                      .value();
      break;
    case 5: attribute = static_cast<int>(random() % 10) - 1; break;
    default: attribute = xtopo::mutated(attribute.value()).c_str();
  }
  std::ostringstream out;
  xml.save(out, "", pugi::format_raw | pugi::format_no_declaration);
  return xtopo::hand_back(out.str(), data, most);
}
