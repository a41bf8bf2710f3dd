// Rewrites topo_files/ from the simulated machines: write_samples DIRECTORY
#include <iostream>

#include "support/sim_host.hpp"
#include "xtopo/discover.hpp"
#include "xtopo/xml.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw xtopo::Error("usage", "write_samples DIRECTORY");
  for (const auto& [name, host] : xtopo::sim::samples()) {
    xtopo::write_file(argv[1] + ('/' + name), write_topology(discover(host.files(), {})));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
