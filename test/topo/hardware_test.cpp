#include "topo/catalogue.hpp"

#include "support/command.hpp"

namespace xtopo {
namespace {

/// "product: physical addressable allocatable GiB, GB/s", with ? for what is unknown.
std::string facts(const Machine& machine, unsigned gpu = 0) {
  const auto [product, bandwidth, memory] = hardware_of(machine, machine.gpus[GpuIndex{gpu}]);
  const auto gib = [](std::optional<std::uint64_t> bytes) {
    return bytes ? decimal(static_cast<double>(*bytes) / (1 << 30)) : "?";
  };
  return cat(product.value_or("?"), ": ", gib(memory.physical), ' ', gib(memory.addressable), ' ',
             gib(memory.allocatable), ", ", bandwidth ? decimal(bandwidth->gb_per_s) : "?");
}

Machine one(sim::Model model, int partitions = 1, int nps = 1) {
  return machine_of({.gpus = {{"0000:15:00.0", {}, 0, partitions, model, nps}}});
}

sim::Model changed(sim::Model model, unsigned device, int compute_units) {
  model.device = device;
  model.compute_units = compute_units;
  return model;
}

TEST(Hardware, GoesByIdAndComputeUnitsAndNeverByName) {
  EXPECT_EQ(facts(one(sim::kMi250x)), "AMD Instinct MI250X: 64 64 64, 1638");
  EXPECT_EQ(facts(one(changed(sim::kMi250x, 0x740c, 104))), "AMD Instinct MI250: 64 64 64, 1638");
  EXPECT_EQ(facts(one(sim::kMi210)), "AMD Instinct MI210: 64 64 64, 1638");
  EXPECT_EQ(facts(one(sim::kMi300x)), "AMD Instinct MI300X: 192 192 192, 5325");
  EXPECT_EQ(facts(one(changed(sim::kMi355x, 0x75a0, 256))),
            "AMD Instinct MI350X: 288 288 288, 8000");
  EXPECT_EQ(facts(one(sim::kRx9070xt)), "AMD Radeon RX 9070 XT: 16 16 16, 640");
}

TEST(Hardware, DividesAddressableMemoryByNpsAlone) {
  EXPECT_EQ(facts(one(sim::kMi355x, 2, 1), 1), "AMD Instinct MI355X: 288 288 144, 8000");
  EXPECT_EQ(facts(one(sim::kMi355x, 2, 2), 1), "AMD Instinct MI355X: 288 144 144, 8000");
  EXPECT_EQ(facts(one(sim::kMi300x, 8, 4), 7), "AMD Instinct MI300X: 192 48 24, 5325");
  EXPECT_EQ(one(sim::kMi355x, 2).gpus[1_gpu].sm, 128);
  EXPECT_EQ(one(sim::kMi355x, 2).gpus[1_gpu].driver.simds, 512);
}

TEST(Hardware, OfAnUnknownProductIsWhatTheDriverSays) {
  EXPECT_EQ(facts(one(sim::kGfx1250, 2)), "?: 432 432 216, ?");
  EXPECT_EQ(facts(one(changed(sim::kMi300x, 0x74ff, 304))),
            "AMD Instinct MI300X OAM: 192 192 192, 5324.8");
}

TEST(Hardware, OfAFileIsWhatTheCatalogueSays) {
  EXPECT_EQ(facts(read_topology(write_topology(one(sim::kMi300x)), "")),
            "AMD Instinct MI300X: 192 192 ?, 5325");
  EXPECT_EQ(facts(read_topology(write_topology(one(sim::kMi300x, 4)), "")),
            "AMD Instinct MI300X: 192 ? ?, 5325");
}

TEST_F(Corpus, HardwareIsKnownInEveryArchive) {
  EXPECT_EQ(facts(load("simulated/mi355x-dpx-nps1.tar.gz"), 9),
            "AMD Instinct MI355X: 288 288 144, 8000");
  EXPECT_EQ(facts(load("simulated/mi250.tar.gz")), "AMD Instinct MI250: 64 64 64, 1638");
  EXPECT_EQ(facts(load("sysfs/mi308x-cpx.tar.gz"), 0), "AMD Instinct MI308X: 192 48 48, 5325");
  EXPECT_EQ(facts(load("sysfs/mi308x-cpx.tar.gz"), 3), "AMD Instinct MI308X: 192 48 47.984, 5325");
  EXPECT_EQ(facts(load("sysfs/mi300x-cpx.tar.gz")), "AMD Instinct MI300X: 192 ? ?, 5325");
  EXPECT_EQ(facts(load("sysfs/mi210-two-hives.tar.gz")), "AMD Instinct MI210: 64 64 ?, 1638");
}

}  // namespace
}  // namespace xtopo
