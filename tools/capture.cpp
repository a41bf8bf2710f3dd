// `xtopo capture`
#include <unistd.h>

#include "capture/archive.hpp"
#include "commands.hpp"
#include "cores.hpp"
#include "output.hpp"

namespace xtopo::cli {

int capture(const Options& options, bool keep_identifiers) {
  if (options.json || options.gpus)
    throw Error(options.json ? "--json" : "--gpus",
                "a capture is an archive of the whole machine; give this when you replay it");
  if (!options.output && isatty(STDOUT_FILENO) != 0)
    throw Error("capture", "name the file to write: xtopo capture -o node.tar.gz");
  const Input input = open_input(options);
  if (!input.files)
    throw Error(input.name,
                "a topology file can be attached as it is; capture records a machine, a directory "
                "or an archive");
  print_diagnostics(input);

  Context context = input.context;
  context.settings = input.settings.given;
  context.hwloc_xml = hwloc_view(input);
  if (input.override_file) context.topo_file = input.override_file->text;
  if (input.settings.graph_file) context.graph_file = read_file(*input.settings.graph_file);

  Capture recording = record(*input.files, std::move(context));
  if (!keep_identifiers) anonymise(recording);
  write_result(options, write_archive(pack(std::move(recording))));
  return kFine;
}

}  // namespace xtopo::cli
