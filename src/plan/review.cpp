// Somebody's graph file against a machine. RCCL's loader checks only that the devices exist.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "topo/text.hpp"
#include "topo/tree.hpp"
#include "xtopo/graph_file.hpp"

namespace xtopo {
namespace {

class Reviewer {
 public:
  Reviewer(const Paths& paths, const GraphFile& file) : paths_(paths), file_(file) {
    const Machine& machine = paths.machine();
    const std::vector<std::size_t> hosts = host_numbers(machine);
    for (std::size_t i = 0; i < machine.gpus.size(); ++i) {
      devices_[{false, hosts[machine.pci[machine.gpus[i].pci].parent.cpu], machine.gpus[i].dev}] =
          i;
    }
    for (std::size_t i = 0; i < machine.nics.size(); ++i) {
      devices_[{true, hosts[machine.nics[i].parent.cpu], machine.nics[i].dev.value_or(Dev{})}] = i;
    }
  }

  GraphReview review() && {
    for (const GraphFile::Graph& graph : file_.graphs) {
      if (graph.declared_channels && *graph.declared_channels != std::ssize(graph.channels)) {
        report(graph.line, cat("nchannels is ", *graph.declared_channels, ", but the graph has ",
                               graph.channels.size()));
      }
      // An NVLS channel names only its head.
      if (graph.id == GraphFile::Graph::kNvls) continue;
      std::vector<Channel> channels;
      channels.reserve(graph.channels.size());
      for (const GraphFile::Steps& steps : graph.channels) channels.push_back(read_channel(steps));
      if (graph.id == GraphFile::Graph::kRings && review_.rings.empty()) {
        review_.swaps_on_odd_hosts =
            graph.cross_nic == static_cast<int>(Crossing::mirrored) && channels.size() % 2 == 0;
        review_.rings = std::move(channels);
      } else if (graph.id == GraphFile::Graph::kTrees && review_.trees.empty()) {
        review_.trees = std::move(channels);
      }
    }
    if (!review_.findings.empty()) return {.findings = std::move(review_.findings)};
    if (!review_.rings.empty()) review_.rating = rate_rings(paths_, review_.rings);
    return std::move(review_);
  }

 private:
  void report(int line, const std::string& message) {
    if (!reported_.insert(message).second) return;
    review_.findings.push_back(
        {"graph-invalid", Severity::error, cat(file_.file, ':', line), message,
         "unset NCCL_GRAPH_FILE for this job, or write one with `xtopo plan --format graph-xml`"});
  }

  std::optional<std::size_t> find(const GraphFile::Step& step) {
    const Machine& machine = paths_.machine();
    if (step.rank && !step.is_nic) {
      const std::optional<std::size_t> gpu = paths_.gpu_of(*step.rank);
      if (!gpu) report(step.line, cat("no GPU has rank ", *step.rank));
      return gpu;
    }
    if (const auto found = devices_.find({step.is_nic, step.host, step.dev});
        found != devices_.end())
      return found->second;
    report(step.line, cat(step.is_nic ? "nic" : "gpu", step.dev, " is not among the job's ",
                          step.is_nic ? count_of(machine.nics.size(), "NIC")
                                      : count_of(machine.gpus.size(), "visible GPU")));
    return {};
  }

  Channel read_channel(const GraphFile::Steps& steps) {
    Channel channel;
    bool complete = true;
    for (const GraphFile::Step& step : steps.steps) {
      const std::optional<std::size_t> index = find(step);
      if (!index) {
        complete = false;
      } else if (!step.is_nic) {
        channel.gpus.push_back(*index);
      } else if (&step == &steps.steps.front() || &step == &steps.steps.back()) {
        (&step == &steps.steps.front() ? channel.entry : channel.exit) = index;
      } else {
        report(step.line, "a NIC may only come first or last in a channel");
      }
    }
    if (!complete) return channel;
    if (const auto fault = fault_in(paths_, channel)) {
      report(steps.line, "this channel is invalid: " + *fault);
    } else if (!channel.entry && paths_.job().hosts > 1) {
      report(steps.line, "this channel has no NICs, but the job has several hosts");
    } else if (channel.entry && paths_.job().hosts == 1) {
      report(steps.line, "this channel has NICs, but the job has one host");
    }
    return channel;
  }

  const Paths& paths_;
  const GraphFile& file_;
  std::map<std::tuple<bool, std::size_t, Dev>, std::size_t> devices_;  ///< By kind, host and dev.
  std::set<std::string> reported_;
  GraphReview review_;
};

}  // namespace

GraphReview review(const Paths& paths, const GraphFile& graphs) {
  return Reviewer(paths, graphs).review();
}

bool spans_hosts(const GraphFile& graphs) {
  return std::ranges::any_of(graphs.graphs, [](const GraphFile::Graph& graph) {
    return !graph.channels.empty() &&
           std::ranges::any_of(graph.channels.front().steps, &GraphFile::Step::is_nic);
  });
}

}  // namespace xtopo
