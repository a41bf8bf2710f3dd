#pragma once

#include <CLI/CLI.hpp>
#include <span>

#include "command/options.hpp"

namespace xtopo::cli {

/// Parses the arguments, which start with the program's name, and runs their subcommand. Returns
/// the exit status, or throws Error.
int run_command_line(std::span<char*> arguments);

// help.cpp: what helps a person to type a command.

/// Gives every subcommand its example, and shows options' values in plain words. `path` names
/// `command` below the program, as in "export env ".
void add_help(CLI::App& command, const std::string& path = "");

/// Throws Error, with the nearest subcommand, if a word that should be one is not, and is no file.
void refuse_mistyped_subcommand(const CLI::App& app, std::span<const std::string> words);

/// A line for each way to finish the last of `words`. If there is none, the shell offers files.
std::string completions(const CLI::App& app, std::span<const std::string> words);

/// A path with no option before it, which is an input.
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
