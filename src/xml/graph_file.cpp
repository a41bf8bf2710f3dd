#include "xml/graph_file.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "xml/document.hpp"
#include "xml/values.hpp"

namespace xtopo {
namespace {

constexpr int kHostShift = 56;

struct ClassName {
  static std::string expected() { return "a path type such as NVL or PXB"; }
  static std::optional<PathClass> parse(std::string_view text) { return parse_path_class(text); }
  static std::string format(PathClass value) {
    return std::string(value == PathClass::xgmi ? "NVL" : to_string(value));
  }
};

/// Always hexadecimal, with the host in the top byte.
struct DeviceId {
  static std::string expected() { return "a device number in hexadecimal"; }
  static std::optional<std::uint64_t> parse(std::string_view text) {
    const std::optional<std::uint64_t> id = parse_integer<std::uint64_t>(text, 16);
    if (!id || (*id << (64 - kHostShift) >> (64 - kHostShift)) > std::numeric_limits<int>::max())
      return {};
    return id;
  }
};

template <typename Kind>
auto value_of(Document& document, pugi::xml_node node, const char* name) {
  const pugi::xml_attribute attribute = node.attribute(name);
  const auto parsed = attribute.empty() ? std::nullopt : Kind::parse(trim(attribute.value()));
  if (!parsed && !attribute.empty())
    document.fail(node, cat(name, '=', quote(attribute.value()), " should be ", Kind::expected()));
  return parsed;
}

template <typename Kind>
auto required(Document& document, pugi::xml_node node, const char* name) {
  if (const auto parsed = value_of<Kind>(document, node, name)) return *parsed;
  document.fail(node, cat('<', node.name(), "> needs a ", name));
}

GraphFile::Step read_step(Document& document, pugi::xml_node node) {
  const std::string_view name = node.name();
  if (name != "gpu" && name != "net") document.fail(node, "a <channel> holds only <gpu> and <net>");
  const std::uint64_t id = required<DeviceId>(document, node, "dev");
  return {.is_nic = name == "net",
          .host = static_cast<int>(id >> kHostShift),
          .dev = Dev{static_cast<int>(id & std::numeric_limits<int>::max())},
          .rank = value_of<values::Number<Rank>>(document, node, "rank"),
          .line = document.line_of(node)};
}

GraphFile::Graph read_graph(Document& document, pugi::xml_node node) {
  GraphFile::Graph graph;
  graph.line = document.line_of(node);
  graph.id = required<values::Count>(document, node, "id");
  graph.pattern = value_of<values::Count>(document, node, "pattern").value_or(0);
  graph.cross_nic = value_of<values::Count>(document, node, "crossnic").value_or(0);
  graph.declared_channels = value_of<values::Count>(document, node, "nchannels");
  graph.speed_intra = value_of<values::Real>(document, node, "speedintra").value_or(0);
  graph.speed_inter = value_of<values::Real>(document, node, "speedinter").value_or(0);
  graph.type_intra = value_of<ClassName>(document, node, "typeintra").value_or(graph.type_intra);
  graph.type_inter = value_of<ClassName>(document, node, "typeinter").value_or(graph.type_inter);
  for (const pugi::xml_node channel : node.children("channel")) {
    if (graph.channels.size() == kMaxChannels)
      document.fail(channel, cat("more than the limit of ", kMaxChannels, " channels"));
    graph.channels.push_back({{}, document.line_of(channel)});
    for (const pugi::xml_node step : channel)
      graph.channels.back().steps.push_back(read_step(document, step));
  }
  return graph;
}

void write_graph(pugi::xml_node node, const GraphFile::Graph& graph) {
  add_attribute(node, "id", cat(graph.id));
  add_attribute(node, "pattern", cat(graph.pattern));
  add_attribute(node, "crossnic", cat(graph.cross_nic));
  add_attribute(node, "nchannels", cat(graph.channels.size()));
  add_attribute(node, "speedintra", cat(graph.speed_intra));
  add_attribute(node, "speedinter", cat(graph.speed_inter));
  add_attribute(node, "latencyinter", cat(graph.latency_inter));
  add_attribute(node, "typeintra", ClassName::format(graph.type_intra));
  add_attribute(node, "typeinter", ClassName::format(graph.type_inter));
  add_attribute(node, "samechannels", graph.same_channels ? "1" : "0");
  for (const GraphFile::Steps& steps : graph.channels) {
    pugi::xml_node channel = node.append_child("channel");
    for (const GraphFile::Step& step : steps.steps) {
      const pugi::xml_node device = channel.append_child(step.is_nic ? "net" : "gpu");
      add_attribute(device, "dev",
                    hex(static_cast<std::uint64_t>(step.host) << kHostShift | number(step.dev)));
      if (step.rank) add_attribute(device, "rank", cat(*step.rank));
    }
  }
}

}  // namespace

GraphFile read_graph_file(std::string_view text, const std::string& file) {
  Document document(text, file, "graphs");
  required<values::Number<int, 1, 1>>(document, document.root(), "version");
  GraphFile graphs{printable(file), {}, {}};
  for (const pugi::xml_node graph : document.root().children("graph"))
    graphs.graphs.push_back(read_graph(document, graph));
  return graphs;
}

bool spans_hosts(const GraphFile& graphs) {
  return std::ranges::any_of(graphs.graphs, [](const GraphFile::Graph& graph) {
    return !graph.channels.empty() &&
           std::ranges::any_of(graph.channels.front().steps, &GraphFile::Step::is_nic);
  });
}

int hosts_named(const GraphFile& graphs) {
  int last = 0;
  for (const GraphFile::Graph& graph : graphs.graphs) {
    for (const GraphFile::Steps& channel : graph.channels) {
      for (const GraphFile::Step& step : channel.steps) last = std::max(last, step.host);
    }
  }
  return last + 1;
}

std::string write_graph_file(const GraphFile& graphs) {
  pugi::xml_document xml;
  pugi::xml_node root = xml.append_child("graphs");
  add_attribute(root, "version", "1");
  for (const std::string& line : graphs.comment)
    root.append_child(pugi::node_comment).set_value(cat(' ', line, ' ').c_str());
  for (const GraphFile::Graph& graph : graphs.graphs)
    write_graph(root.append_child("graph"), graph);
  return text_for_rccl(xml);
}

}  // namespace xtopo
