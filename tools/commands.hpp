// One function for each subcommand. Each returns the exit status, or throws Error.
#pragma once

#include <string>
#include <vector>

#include "input.hpp"

namespace xtopo::cli {

inline constexpr int kFine = 0;
inline constexpr int kFoundSomething = 1;
inline constexpr int kUnusable = 2;

int show(const Options& options);
int dump(const Options& options);
int paths(const Options& options, const std::vector<std::string>& ends, int hosts);

}  // namespace xtopo::cli
