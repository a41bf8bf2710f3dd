// Writes the sysfs of one of the machines in topo_files/: simulate NAME DIRECTORY
#include <iostream>

#include "support/sim_host.hpp"
#include "xtopo/error.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw xtopo::Error("usage", "simulate NAME DIRECTORY");
  xtopo::sim::write_tree(xtopo::sim::samples().at(argv[1] + std::string(".xml")).files(), argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
