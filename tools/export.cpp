// `xtopo export ...`
#include "commands.hpp"
#include "export/skeleton.hpp"
#include "output.hpp"
#include "xtopo/xml.hpp"

namespace xtopo::cli {

int export_skeleton(const Options& options, const std::optional<std::string>& map_file) {
  refuse_json(options, "a skeleton is XML");
  const Input input = open_input(options);
  const Machine skeleton =
      skeleton_of(options.gpus ? visible(input.machine) : input.machine,
                  map_file ? read_address_map(read_file(*map_file), *map_file) : AddressMap{});
  print_diagnostics(input);
  print_diagnostics(skeleton.findings);
  write_result(options, write_topology(skeleton));
  return kFine;
}

}  // namespace xtopo::cli
