// The C++ interface from outside, with an exception that crosses the library's edge.
#include <iostream>
#include <xtopo/communicator.hpp>

int main(int argc, char** argv) try {
  const xtopo::Survey host = xtopo::survey({.input = argv[argc - 1]});
  std::cout << to_string(make_plan(xtopo::Paths(host.machine, host.settings)).ring_rating.bandwidth)
            << '\n';
  const xtopo::Communicator job({}, 99, {.input = argv[argc - 1]});
  return 1;
} catch (const xtopo::Error& error) {
  std::cout << error.what() << '\n';
}
