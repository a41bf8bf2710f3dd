// Archives, through discovery and a new capture.
#include "capture/archive.hpp"

#include <random>

#include "capture/capture.hpp"
#include "fuzz/exercise.hpp"
#include "fuzz/mutate.hpp"
#include "support/in_memory.hpp"
#include "support/sim_host.hpp"

using namespace xtopo;

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tolerate([&] {
    std::optional<MemorySource> tree = read_archive(as_text(data, size), "input");
    if (!tree) return;
    const Capture capture = unpack(std::move(*tree), "input");
    const Settings settings = make_settings(capture.recording.settings);
    const Machine machine = discover(capture.files, settings, capture.recording.hip);
    read_health(capture.files, machine, {});
    exercise(machine, settings);
    if (size % 8 != 0) return;  // Recording is slow, and mostly repeats discovery.
    Capture again = record(capture.files, capture.recording);
    anonymise(again);
    write_archive(pack(std::move(again)));
  });
  return 0;
}

// Changing bytes nearly always breaks a checksum, so most mutations change an entry instead.
// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 10 == 0) return LLVMFuzzerMutate(data, size, most);
  std::optional<MemorySource> tree;
  tolerate([&] { tree = read_archive(as_text(data, size), "input"); });
  if (!tree || tree->items().empty()) {
    sim::Host host = sim::mesh_node(2, 1 + static_cast<int>(random() % 2));
    host.fabric = random() % 2 == 0 ? "active" : "";
    host.nics[1].name = "eth0";
    tree = pack(record(host.files(), {HipReport{0, {"0000:15:00.0", "0000:25:00.0"}},
                                      {{"NCCL_IB_DISABLE", "0", ""}},
                                      {},
                                      {},
                                      {}}));
  }

  MemorySource::Items& items = tree->items();
  for (int edit = 0; edit < 4 && !items.empty(); ++edit) {
    const auto any = [&] {
      return std::next(items.begin(), static_cast<std::ptrdiff_t>(random() % items.size()));
    };
    const auto item = any();
    switch (random() % 8) {
      case 0: items.erase(item); break;
      case 1: items[mutated(item->first)] = item->second; break;
      case 2: item->second = any()->second; break;
      case 3: item->second = {FileEntry::Kind::link, any()->first}; break;
      default: item->second.data = mutated(item->second.data);
    }
  }
  std::size_t written = 0;
  tolerate([&] { written = hand_back(write_archive(*tree), data, most); });
  return written;
}
