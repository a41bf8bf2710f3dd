#include "one_path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "matrix.hpp"
#include "table.hpp"
#include "topo/text.hpp"

namespace xtopo::cli {
namespace {

struct Endpoint {
  enum class Kind { gpu, nic, cpu };
  Kind kind;
  std::size_t index;
};

Endpoint find_endpoint(const Machine& machine, const std::string& name) {
  std::vector<std::string> known;
  const auto search = [&](std::string_view prefix, const auto& items,
                          auto number_of) -> std::optional<std::size_t> {
    std::vector<int> numbers;
    for (const auto& item : items) {
      if (name == fmt::format("{}{}", prefix, number_of(item))) return numbers.size();
      numbers.push_back(number_of(item));
    }
    if (!numbers.empty()) known.push_back(fmt::format("{}{}", prefix, ranges(numbers)));
    return {};
  };
  if (const auto gpu =
          search("gpu", machine.gpus, [](const Gpu& item) { return number(item.dev); }))
    return {Endpoint::Kind::gpu, *gpu};
  if (const auto nic = search("nic", machine.nics,
                              [](const Nic& item) { return number(item.dev.value_or(Dev{})); }))
    return {Endpoint::Kind::nic, *nic};
  if (const auto cpu = search("cpu", machine.cpus, [](const Cpu& item) { return item.numa; }))
    return {Endpoint::Kind::cpu, *cpu};
  throw Error(name,
              fmt::format("no such endpoint is visible; there are {}", fmt::join(known, ", ")));
}

void add_nic_rulings(const Paths& paths, std::size_t gpu, std::size_t nic, Direction direction,
                     OnePath& one) {
  one.rulings.push_back({"gdr", "GPUDirect", paths.gdr(gpu, nic, direction)});
  if (direction == Direction::send) {
    const PxnDecision pxn = paths.pxn(gpu, nic);
    one.rulings.push_back({"pxn", "PXN", {pxn.relay.has_value(), pxn.reason}});
  }
  const NicChoice choice = paths.local_nics(gpu);
  std::vector<std::string> names;
  names.reserve(choice.nics.size());
  for (const std::size_t chosen : choice.nics)
    names.push_back(nic_label(paths.machine().nics[chosen]));
  one.rulings.push_back({"local_nic",
                         "Local NIC",
                         {std::ranges::count(choice.nics, nic) > 0,
                          fmt::format("{} uses {}, by {}", gpu_label(paths.machine(), {gpu}),
                                      fmt::join(names, ", "), choice.reason)}});
}

}  // namespace

OnePath find_one_path(const Paths& paths, const std::string& from, const std::string& to) {
  using enum Endpoint::Kind;
  const Endpoint a = find_endpoint(paths.machine(), from);
  const Endpoint b = find_endpoint(paths.machine(), to);
  OnePath one{from, to, {}, {}};
  if (a.kind == gpu && b.kind == gpu) {
    one.path = paths.gpu_to_gpu(a.index, b.index);
    one.rulings.push_back({"p2p", "P2P", paths.p2p(a.index, b.index)});
  } else if (a.kind == gpu && b.kind == nic) {
    one.path = paths.gpu_to_nic(a.index, b.index);
    add_nic_rulings(paths, a.index, b.index, Direction::send, one);
  } else if (a.kind == nic && b.kind == gpu) {
    one.path = paths.nic_to_gpu(a.index, b.index);
    add_nic_rulings(paths, b.index, a.index, Direction::receive, one);
  } else if (a.kind == gpu) {
    one.path = paths.gpu_to_cpu(a.index, b.index);
  } else {
    throw Error(fmt::format("{} {}", from, to),
                "a path runs from a GPU to a GPU, NIC or CPU, or from a NIC to a GPU");
  }
  return one;
}

std::string one_path_text(const Paths& paths, const OnePath& one, const Style& style) {
  const Path& path = one.path;
  std::string text =
      fmt::format("{} to {}: {}, {}\n\n", one.from, one.to,
                  style.of(path.path_class, to_string(path.path_class)), to_string(path.bandwidth));
  Table hops({"from", "to", "wire", "GB/s", ""});
  for (const LinkId id : path.links) {
    const Link& link = paths.graph().links[id];
    std::vector<std::string_view> remarks;
    if (link.capacity == path.bandwidth) remarks.emplace_back("bottleneck");
    if (link.assumed) remarks.emplace_back("assumed");
    hops.add({node_name(paths.machine(), paths.graph(), link.from),
              node_name(paths.machine(), paths.graph(), link.to), wire_name(link),
              decimal(link.capacity.gb_per_s), fmt::format("{}", fmt::join(remarks, ", "))});
  }
  text += path.links.empty() ? "It crosses no wire.\n" : hops.text(style);
  if (!one.rulings.empty()) text += '\n';
  for (const OnePath::Ruling& ruling : one.rulings) {
    text += wrap(fmt::format("{:<11}{:<5}{}", ruling.title, ruling.decision.allowed ? "on" : "off",
                             ruling.decision.reason),
                 16);
  }
  return text;
}

}  // namespace xtopo::cli
