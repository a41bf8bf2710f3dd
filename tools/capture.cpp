// `xtopo capture`
#include <unistd.h>

#include <iostream>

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
  // A broken override is a good reason for a bug report, so it is recorded without being read.
  const Input input = load_system(options);
  if (!input.files)
    throw Error(input.name,
                "a topology file can be attached as it is; capture records a machine, a directory "
                "or an archive");
  print_diagnostics(input.settings.findings);
  print_diagnostics(input.system.findings);

  Context context = input.context;
  context.settings = input.settings.given;
  context.hwloc_xml = hwloc_view(input);
  const auto file = override_text(input, options);
  context.topo_file = file ? std::optional(file->first) : std::nullopt;
  if (input.settings.graph_file) context.graph_file = read_file(*input.settings.graph_file);

  Capture recording = record(*input.files, std::move(context));
  if (!keep_identifiers) anonymise(recording);
  write_result(options, write_archive(pack(std::move(recording))));
  if (options.output && isatty(STDERR_FILENO) != 0) {
    std::cerr << "Wrote " << printable(*options.output)
              << (keep_identifiers ? ", with real identifiers.\n"
                                   : ", with host names, serial ids, GUIDs and MACs replaced.\n");
  }
  return kFine;
}

}  // namespace xtopo::cli
