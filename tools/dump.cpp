// `xtopo dump`
#include "commands.hpp"
#include "output.hpp"
#include "xtopo/graph.hpp"
#include "xtopo/xml.hpp"

namespace xtopo::cli {

int dump(const Options& options) {
  refuse_json(options, "dump writes XML; `show --json` describes the machine in JSON");
  const Input input = open_input(options);
  const Machine seen = visible(input.machine);
  const std::string text = write_topology(options.gpus ? seen : input.machine);
  print_diagnostics(input);
  print_diagnostics(build_graph(seen).findings);
  print_diagnostics(rccl_objections(text, options.output.value_or("standard output")));
  write_result(options, text);
  return kFine;
}

}  // namespace xtopo::cli
