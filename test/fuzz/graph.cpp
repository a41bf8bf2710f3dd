// Graph XML, reviewed against a machine and followed as a job's plan.
#include "discover/discover.hpp"
#include "fuzz/exercise.hpp"
#include "rccl/graph_files.hpp"
#include "rccl/stock_rccl.hpp"
#include "report/reports.hpp"
#include "support/sim_host.hpp"
#include "xml/graph_file.hpp"
#include "xml/topology_file.hpp"

using namespace xtopo;

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Machine kHost = discover(sim::mi250x_node().files(), {});
  static const std::array kPaths = {Paths(kHost), Paths(kHost, {}, {2})};
  static const std::array kPlans = {make_plan(kPaths[0]), make_plan(kPaths[1])};
  tolerate([&] {
    const GraphFile graphs = read_graph_file(as_text(data, size), "input");
    rccl_parser_faults(as_text(data, size), "input");
    write_graph_file(graphs);
    const Paths& paths = kPaths.at(spans_hosts(graphs) ? 1 : 0);
    const Plan plan = follow(paths, channels_of(paths, graphs), kPlans.at(paths.job().hosts - 1));
    all_seats(paths, plan);
  });
  return 0;
}
