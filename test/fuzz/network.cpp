// Network files, through ordering, choosing, rating and the cabling rules. The text is tried as a
// hostlist and as a rank's address too.
#include <stdexcept>

#include "fuzz/exercise.hpp"
#include "job/host_order.hpp"
#include "netfile/network_file.hpp"
#include "network/network.hpp"

using namespace xtopo;

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void exercise_network(const Network& network) {
  std::vector<std::string> names = host_names(network);
  names.emplace_back("stranger");
  const HostOrder order(nest_hosts(network, names));
  std::vector<std::string> ring;
  for (const int host : order.order()) ring.push_back(names.at(host));
  require(leaf_crossings(network, ring) <= leaf_crossings(network, names), "a worse order");

  const int count = 1 + order.hosts() / 2;
  const std::vector<Bandwidth> rates(names.size());
  require(std::ssize(choose_hosts(network, names, rates, count)) == count, "a wrong count");
  for (const Traffic traffic : {Traffic::ring, Traffic::all_to_all, Traffic::all_to_all_on_rails}) {
    const std::optional<UplinkLimit> limit =
        rate_uplinks(network, ports_of(network, ring), traffic);
    require(!limit || limit->per_host.gb_per_s > 0, "an empty limit");
  }
  check_cabling(network, names);
}

}  // namespace

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = as_text(data, size);
  tolerate([&] { exercise_network(read_network(text, "network")); });
  tolerate([&] {
    const std::vector<std::string> names = expand_hostlist(text, "list");
    require(expand_hostlist(compress_hostlist(names), "list") == names, "a changed hostlist");
  });
  network_address(text.substr(0, size / 2), text.substr(size / 2));
  return 0;
}
