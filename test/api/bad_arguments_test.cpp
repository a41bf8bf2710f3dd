// No call of the C++ interface may crash on an index or a count that is out of range.
#include "support/testing.hpp"
#include "xtopo/pick.hpp"

namespace xtopo {
namespace {

template <typename Index>
constexpr bool kAsksGpuToNic =
    requires(Paths paths, Index index) { paths.gpu_to_nic(index, index); };
static_assert(!kAsksGpuToNic<GpuIndex> && !kAsksGpuToNic<NicIndex> && !kAsksGpuToNic<int>);

TEST(BadArguments, AnIndexPastTheEndThrows) {
  const Paths paths(machine_of(sim::mesh_node(2)));
  const std::vector<std::function<void()>> calls = {
      [&] { std::ignore = paths.gpu_to_gpu(2_gpu, 2_gpu); },
      [&] { std::ignore = paths.gpu_to_nic(0_gpu, 2_nic); },
      [&] { std::ignore = paths.nic_to_gpu(0_nic, 2_gpu); },
      [&] { std::ignore = paths.gpu_to_cpu(0_gpu, 2_cpu); },
      [&] { std::ignore = paths.p2p(0_gpu, 2_gpu); },
      [&] { std::ignore = paths.gdr(0_gpu, 2_nic, Direction::send); },
      [&] { std::ignore = paths.pxn(2_gpu, 0_nic); },
      [&] { std::ignore = paths.local_nics(2_gpu); },
      [&] { node_name(paths.machine(), paths.graph(), NodeId{999}); },
      [&] { select_gpus(paths.machine(), std::vector{2_gpu}); }};
  for (const auto& call : calls) EXPECT_THROW(call(), std::out_of_range) << &call - calls.data();
}

TEST(BadArguments, RingsThatAreNotRingsAreAnError) {
  const Paths paths(machine_of(sim::mesh_node(2)));
  const auto rating_error = [&](const std::vector<Channel>& rings) {
    return error_from([&] { rate_rings(paths, rings); });
  };
  EXPECT_THAT(rating_error({}), HasSubstr("no ring"));
  EXPECT_THAT(rating_error({Channel{}}), HasSubstr("leaves out gpu0"));
  EXPECT_THAT(rating_error({{{0_gpu, 7_gpu}}}), HasSubstr("a GPU that the machine does not"));
  EXPECT_THAT(rating_error({{{0_gpu, 1_gpu}, 0_nic, 7_nic}}),
              HasSubstr("a NIC that the machine does not"));
}

TEST(BadArguments, AMachineThatIsNoTreeOrAJobWithNoHostIsAnError) {
  const Machine machine = machine_of(sim::mesh_node(2));
  EXPECT_THAT(error_from([&] { Paths(machine, {}, {0}); }), HasSubstr("at least one host"));
  Machine loop = machine;
  loop.pci.front().parent.pci = PciIndex{0};
  EXPECT_THAT(error_from([&] { pick(loop, {}, 1); }), HasSubstr("not in its tree"));
}

}  // namespace
}  // namespace xtopo
