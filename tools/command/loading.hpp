// How the subcommands load their input, and tell the user what came of it.
#pragma once

#include "input/input.hpp"

namespace xtopo::cli {

/// load(), with a progress bar for many files.
Input load_job(LoadOptions source);

/// For a subcommand that describes one machine. Of hosts that differ, it takes the one whose rings
/// deliver the most, and says so. With `whole_pod`, a host comes with the others of its pod.
LoadedHost load_one_machine(const LoadOptions& source, bool whole_pod = false);

/// Prints what loading the host has found.
void print_diagnostics(const Survey& host);

}  // namespace xtopo::cli
