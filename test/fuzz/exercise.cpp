#include "fuzz/exercise.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "draw/picture.hpp"
#include "exchange/fusion.hpp"
#include "exchange/wire_format.hpp"
#include "export/host_formats.hpp"
#include "override/skeleton.hpp"
#include "rccl/graph_files.hpp"
#include "report/reports.hpp"
#include "topo/overlay.hpp"
#include "topo/structure.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/judge.hpp"
#include "xtopo/pick.hpp"

namespace xtopo {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(printable(what));
}

void require_text(std::string_view text) {
  for (const std::string_view line : split(text, '\n'))
    require(printable(line) == line, cat("this is not printable: ", line));
}

IndexRange<GpuIndex> first_gpus(const Machine& machine) {
  return IndexRange<GpuIndex>(std::min<std::size_t>(machine.gpus.size(), 4));
}

void rewrite(const Machine& machine) {
  const std::string first = write_topology(machine);
  require_text(first);
  try {
    const std::string second = write_topology(read_topology(first, "dump"));
    require(second == write_topology(read_topology(second, "dump")), "a dump of a dump differs");
  } catch (const Error& error) {
    require(std::string_view(error.what()).find("the limit of") != std::string_view::npos,
            cat("our own dump is refused: ", error.what()));
  }
}

void plan(const Paths& paths) {
  const Plan planned = make_plan(paths);
  const Bandwidth rings = planned.ring_rating.bandwidth;
  require((rings > Bandwidth{} || !planned.ring_rating.moves_data()) &&
              rings <= planned.bound.bandwidth,
          "a plan is not within its bound");
  const std::string text = write_graph_file(graph_file_of(paths, planned));
  require_text(text);
  static_cast<void>(read_graph_file(text, "graph"));
  all_seats(paths, planned);
  require_text(to_dot(picture_of(paths, paths.graph().findings, {"machine", planned.rings})));
}

void join(const Machine& machine) {
  std::vector<Machine> descriptions;
  for (const GpuIndex gpu : first_gpus(machine))
    descriptions.push_back(
        decode(encode(RankDescription{describe(machine, gpu), {}})).value().machine);
  if (!descriptions.empty()) plan(Paths(fuse(std::move(descriptions)), {}, {2}));
}

}  // namespace

void tolerate(const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    require(printable(error.what()) == error.what(), "an error is not printable");
  }
}

void exercise(const Machine& machine, const Settings& settings) {
  rewrite(machine);
  const Paths paths(machine, settings);
  const Job job = make_job(Survey{settings, machine});
  for (const Finding& finding : judge(job, {.always_rate = false}).findings) {
    const std::string line = finding.where + finding.message + finding.fix;
    require(printable(line) == line, "a finding is not printable");
  }
  for (const GpuIndex gpu : first_gpus(paths.machine())) {
    for (const NicIndex nic : paths.local_nics(gpu).nics)
      require_text(paths.pxn(gpu, nic).reason + paths.gdr(gpu, nic, Direction::send).reason);
  }
  require(differences(structure_of(machine), structure_of(machine)).empty(),
          "a machine differs from itself");
  tolerate([&] { node_labels(machine); });
  tolerate([&] { require_text(gres_conf(machine, {})); });
  tolerate([&] { rewrite(overlay(machine, skeleton_of(machine, {}))); });
  tolerate([&] { plan(paths); });
  tolerate([&] { plan(Paths(machine, settings, {3})); });
  tolerate([&] { pick(machine, settings, 2); });
  tolerate([&] { join(paths.machine()); });
}

}  // namespace xtopo
