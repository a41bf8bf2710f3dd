// One pass from a file to rings and trees, for callgrind to count: one_pass FILE HOSTS
#include <iostream>

#include "base/files.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/plan.hpp"

// Not static and not inlined, so that callgrind can find it by name.
[[gnu::noinline]] xtopo::Plan counted_pass(const std::string& file, int hosts) {
  return make_plan(xtopo::Paths(xtopo::read_topology(xtopo::read_file(file), file), {}, {hosts}));
}

int main(int argc, char** argv) try {
  if (argc != 3) throw xtopo::Error("usage", "one_pass FILE HOSTS");
  const xtopo::Plan plan = counted_pass(argv[1], std::stoi(argv[2]));
  std::cout << plan.ring_rating.bandwidth.gb_per_s << '\t' << (plan.optimal ? "optimal" : "-")
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
