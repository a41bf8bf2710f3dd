// `xtopo draw`
#include <filesystem>

#include "check.hpp"
#include "commands.hpp"
#include "export/dot.hpp"
#include "output.hpp"

namespace xtopo::cli {

int draw(const Options& options, bool with_rings, int hosts) {
  refuse_json(options, "draw writes a picture");
  const std::string extension = options.output.value_or("-") == "-"
                                    ? ".dot"
                                    : std::filesystem::path(*options.output).extension().string();
  if (extension != ".dot" && extension != ".svg" && extension != ".png")
    throw Error(*options.output, "the name must end in .svg, .png or .dot");

  const Input input = open_input(options);
  print_diagnostics(input);
  const Paths paths(input.machine, input.settings, {hosts});
  const std::string dot = to_dot(paths, examine(input, {}).findings,
                                 with_rings ? make_plan(paths).rings : std::vector<Channel>{});
  write_result(options, extension == ".dot" ? dot : render_dot(dot, extension.substr(1)));
  return kFine;
}

}  // namespace xtopo::cli
