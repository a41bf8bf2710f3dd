// The C++ interface from outside, with an exception that crosses the library's edge.
#include <iostream>
#include <xtopo/communicator.hpp>
#include <xtopo/judge.hpp>

namespace {

/// The lines of docs/library.md.
std::size_t plan_this_machine() {
  const xtopo::Job job = xtopo::make_job(xtopo::survey(), 2);
  const xtopo::PlannedJob planned = xtopo::plan_job(job);
  const xtopo::Diagnosis diagnosis = xtopo::judge(job);

  const xtopo::Survey host = xtopo::survey();
  const xtopo::Paths paths(host.machine, host.settings, {.hosts = 2});
  const xtopo::Plan plan = xtopo::make_plan(paths);
  return planned.limiting + diagnosis.findings.size() + plan.findings.size();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 1) return static_cast<int>(plan_this_machine());
  const xtopo::Survey host = xtopo::survey({.input = argv[argc - 1]});
  std::cout << to_string(make_plan(xtopo::Paths(host.machine, host.settings)).ring_rating.bandwidth)
            << '\n';
  const xtopo::Communicator job({}, 99, {.input = argv[argc - 1]});
  return 1;
} catch (const xtopo::Error& error) {
  std::cout << error.what() << '\n';
}
