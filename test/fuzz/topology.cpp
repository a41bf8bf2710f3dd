// Topology XML, alone and as an override, through to plans.
#include "capture/pseudonyms.hpp"
#include "discover/discover.hpp"
#include "fuzz/exercise.hpp"
#include "judge/rules.hpp"
#include "rccl/stock_rccl.hpp"
#include "support/sim_host.hpp"
#include "topo/overlay.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/judge.hpp"

using namespace xtopo;

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Machine kHost = discover(sim::pcie_box().files(), {});
  const std::string_view text = as_text(data, size);
  tolerate([&] {
    const Machine file = read_topology(text, "input");
    check_file(file, text, true);
    Pseudonyms pseudonyms;
    scrub_rccl_xml(text, pseudonyms);
    exercise(file, {});
    check_override(kHost, file, {}, std::array{1, 2});
    write_topology(overlay(kHost, file));
    write_topology(overlay(file, kHost));
  });
  return 0;
}
