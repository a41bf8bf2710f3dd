#include "rccl/graph_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "plan/channels.hpp"
#include "plan/trees.hpp"
#include "topo/device_name.hpp"
#include "topo/finding_ids.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

class Reviewer {
 public:
  Reviewer(const Paths& paths, const GraphFile& file) : paths_(paths), file_(file) {
    const Machine& machine = paths.machine();
    const ByCpu<int> hosts = host_numbers(machine);
    is_pod_ = std::ranges::count(hosts, 1) > 0;
    for (const Gpu& gpu : machine.gpus)
      gpus_[{hosts[machine.pci[gpu.pci].parent.cpu], gpu.dev}] = machine.gpus.index_of(gpu);
    for (const Nic& nic : machine.nics)
      nics_[{hosts[nic.parent.cpu], nic.dev.value()}] = machine.nics.index_of(nic);
  }

  GraphReview review() && {
    GivenChannels given{file_.file};
    for (const GraphFile::Graph& graph : file_.graphs) {
      if (graph.declared_channels && *graph.declared_channels != std::ssize(graph.channels)) {
        report(graph.line, cat("nchannels is ", *graph.declared_channels, ", but the graph has ",
                               graph.channels.size()));
      }
      // An NVLS channel names only its head.
      if (graph.id == GraphFile::Graph::kNvls) continue;
      std::vector<Channel> channels = transformed(graph.channels, [&](const auto& steps) {
        return read_channel(steps, graph.id == GraphFile::Graph::kRings);
      });
      if (graph.id == GraphFile::Graph::kRings && given.rings.empty()) {
        given.swaps_on_odd_hosts =
            graph.cross_nic == static_cast<int>(Crossing::mirrored) && channels.size() % 2 == 0;
        given.rings = std::move(channels);
      } else if (graph.id == GraphFile::Graph::kTrees && given.trees.empty()) {
        given.trees = std::move(channels);
      }
    }
    if (!findings_.empty()) return {std::move(findings_), {file_.file}};
    return {{}, std::move(given)};
  }

 private:
  template <typename Index>
  using Directory = std::map<std::pair<int, Dev>, Index>;  ///< By host and dev.

  void report(int line, const std::string& message) {
    if (!reported_.insert(message).second) return;
    findings_.push_back(
        {"graph-invalid", Severity::error, cat(file_.file, ':', line), message,
         "unset NCCL_GRAPH_FILE for this job, or write one with `xtopo plan --format graph-xml`"});
  }

  template <typename Index>
  std::optional<Index> find(const Directory<Index>& devices, const GraphFile::Step& step) {
    if (const auto found = devices.find({step.host, step.dev}); found != devices.end())
      return found->second;
    const DeviceName name{step.is_nic ? DeviceName::Kind::nic : DeviceName::Kind::gpu,
                          number(step.dev),
                          is_pod_ || step.host != 0 ? std::optional(step.host) : std::nullopt};
    const std::optional<int> as_decimal = parse_integer<int>(bare_hex(number(step.dev)));
    const bool meant_decimal = as_decimal && devices.contains({step.host, Dev{*as_decimal}});
    report(step.line, cat(name, " is not among the job's ",
                          count_of(devices.size(), step.is_nic ? "NIC" : "visible GPU"),
                          meant_decimal ? cat("; dev is hexadecimal, so ", *as_decimal,
                                              " is written ", hex(*as_decimal))
                                        : ""));
    return {};
  }

  std::optional<GpuIndex> find_gpu(const GraphFile::Step& step) {
    if (!step.rank) return find(gpus_, step);
    const std::optional<GpuIndex> gpu = paths_.gpu_of(*step.rank);
    if (!gpu) report(step.line, cat("no GPU has rank ", *step.rank));
    return gpu;
  }

  Channel read_channel(const GraphFile::Steps& steps, bool is_ring) {
    Channel channel;
    bool complete = true;
    for (const GraphFile::Step& step : steps.steps) {
      const bool is_first = &step == &steps.steps.front();
      if (!step.is_nic) {
        const std::optional<GpuIndex> gpu = find_gpu(step);
        if (gpu) channel.gpus.push_back(*gpu);
        complete = complete && gpu;
      } else if (is_first || &step == &steps.steps.back()) {
        // On one host RCCL ignores a channel's NICs, though its own dumps may list them.
        if (paths_.job().hosts == 1) continue;
        const std::optional<NicIndex> nic = find(nics_, step);
        (is_first ? channel.entry : channel.exit) = nic;
        complete = complete && nic;
      } else {
        report(step.line, "a NIC may only come first or last in a channel");
      }
    }
    if (!complete) return channel;
    if (const std::optional<std::string> fault = fault_of(channel, is_ring))
      report(steps.line, *fault);
    return channel;
  }

  [[nodiscard]] std::optional<std::string> fault_of(const Channel& channel, bool is_ring) const {
    const int hosts = paths_.job().hosts;
    if (const auto fault = channel_fault(paths_, channel))
      return "this channel is invalid: " + *fault;
    if (!channel.entry && hosts > 1)
      return "this channel has no NICs, but the job has several hosts";
    for (const Hop& hop :
         is_ring ? ring_hops({&channel, 1}) : tree_hops({&channel, 1}, hosts, false)) {
      if (path_of(paths_, hop).path_class == PathClass::dis)
        return "this channel is invalid: there is no path from " + name_of(paths_.machine(), hop);
    }
    return {};
  }

  const Paths& paths_;
  const GraphFile& file_;
  bool is_pod_ = false;
  Directory<GpuIndex> gpus_;
  Directory<NicIndex> nics_;
  std::set<std::string> reported_;
  Findings findings_;
};

}  // namespace

GraphReview review(const Paths& paths, const GraphFile& graphs) {
  return Reviewer(paths, graphs).review();
}

GivenChannels channels_of(const Paths& paths, const GraphFile& graphs) {
  GraphReview result = review(paths, graphs);
  if (result.findings.empty()) return std::move(result.channels);
  throw NoRing(result.findings.front().where, result.findings.front().message);
}

}  // namespace xtopo
