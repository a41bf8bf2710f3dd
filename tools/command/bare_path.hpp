// A path with no option before it is the input.
#pragma once

#include <CLI/CLI.hpp>

#include "command/options.hpp"

namespace xtopo::cli {

class BarePath {
 public:
  /// Adds it as the last argument of `command` and its subcommands, except those that take a list.
  void add_to(CLI::App& command);
  /// After parsing, adds them to the inputs.
  void apply(const CLI::App& app, Options& options);

 private:
  std::vector<std::string> paths_;
};

}  // namespace xtopo::cli
