// One function for each subcommand. Each returns the exit status, or throws Error.
#pragma once

#include "command/loading.hpp"
#include "command/options.hpp"

namespace xtopo::cli {

inline constexpr int kFine = 0;
inline constexpr int kFoundSomething = 1;
inline constexpr int kUnusable = 2;

// reports.cpp: those that answer a question.
int show(const Options& options);
int paths(const Options& options);
int plan(const Options& options);
int predict(const Options& options);
int pick(const Options& options);

// check.cpp
int check(const Options& options);

// many_hosts.cpp
int cluster(const Options& options);
int diff(const Options& options);

// placing.cpp
int place(const Options& options);
int run(const Options& given);

// exports.cpp: those that write a file for another program.
int dump(const Options& options);
int capture(const Options& options);
int draw(const Options& options);
int export_env(const Options& options);
int export_affinity(const Options& options);
int export_slurm(const Options& options);
int export_labels(const Options& options);
int export_skeleton(const Options& options);

}  // namespace xtopo::cli
