#include "xml/tidy.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "topo/finding_ids.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Calls `repeated(item, first)` for each item that repeats an earlier item's key. Items with no
/// key are skipped.
template <typename Index, typename T>
void find_repeats(IndexedVector<Index, T>& items, auto key, auto repeated) {
  using Key = decltype(key(items.front()))::value_type;
  std::vector<std::pair<Key, Index>> keyed;
  keyed.reserve(items.size());
  for (const Index i : items.indices()) {
    if (const auto value = key(items[i])) keyed.emplace_back(*value, i);
  }
  std::ranges::sort(keyed);
  for (std::size_t first = 0, i = 1; i < keyed.size(); ++i) {
    if (keyed[i].first == keyed[first].first) {
      repeated(items[keyed[i].second], items[keyed[first].second]);
    } else {
      first = i;
    }
  }
}

template <typename T>
std::optional<T> key_if(bool present, T key) {
  return present ? std::optional(key) : std::nullopt;
}

void report(Machine& machine, const Markup& repeat, const Markup& first, std::string_view what,
            std::string_view outcome) {
  machine.findings.push_back({"repeated-id", Severity::warning, locate(machine, repeat, ""),
                              cat(what, " is already used on line ", first.line, "; ", outcome),
                              "give each element a unique value"});
}

void report_repeated_places(Machine& machine) {
  find_repeats(
      machine.cpus,
      [](const Cpu& cpu) { return key_if(cpu.numa >= 0, std::pair(host_of(cpu), cpu.numa)); },
      [&](const Cpu& cpu, const Cpu& first) {
        report(machine, cpu.markup, first.markup, cat("numaid ", cpu.numa),
               "the two stay separate");
      });
  find_repeats(
      machine.pci,
      [&](const PciDevice& pci) {
        return std::optional(std::pair(host_of(machine, pci.parent), pci.address));
      },
      [&](const PciDevice& pci, const PciDevice& first) {
        report(machine, pci.markup, first.markup, cat("busid ", pci.address),
               "the two stay separate");
      });
  find_repeats(
      machine.gpus,
      [](const Gpu& gpu) {
        return key_if(gpu.partition.has_value(), std::pair(gpu.pci, gpu.partition));
      },
      [&](const Gpu& gpu, const Gpu& first) {
        report(machine, gpu.markup, first.markup, cat("mlopart ", gpu.partition.value_or(0)),
               "both are kept");
      });
}

void make_gpu_ids_unique(Machine& machine) {
  int last_dev = -1;
  int last_rank = -1;
  for (const Gpu& gpu : machine.gpus) {
    last_dev = std::max(last_dev, number(gpu.dev));
    last_rank = std::max(last_rank, number(gpu.rank.value_or(Rank{-1})));
  }
  for (Gpu& gpu : machine.gpus) {
    if (gpu.dev == kNoDev) gpu.dev = Dev{++last_dev};
  }
  find_repeats(
      machine.gpus,
      [&](const Gpu& gpu) { return std::optional(std::pair(host_of(machine, gpu), gpu.dev)); },
      [&](Gpu& gpu, const Gpu& first) {
        gpu.dev = Dev{++last_dev};
        report(machine, gpu.markup, first.markup, cat("GPU dev ", first.dev),
               cat("this one becomes dev ", last_dev));
      });

  // RCCL gives ranks only at run time, so a file written by hand may well have none.
  if (last_rank < 0) {
    sort_devices(machine);
    for (Gpu& gpu : machine.gpus) gpu.rank = Rank{++last_rank};
  }
  find_repeats(
      machine.gpus, [](const Gpu& gpu) { return gpu.rank; },
      [&](Gpu& gpu, const Gpu& first) {
        gpu.rank = Rank{++last_rank};
        report(machine, gpu.markup, first.markup, cat("rank ", first.rank.value_or(Rank{})),
               cat("this one becomes rank ", last_rank));
      });
}

/// A dump has the ranks of the job that made it, which on most hosts do not start at 0.
void guess_hip_order(Machine& machine) {
  for (Gpu& gpu : machine.gpus) {
    if (!gpu.rank) continue;
    gpu.hip_index = std::ranges::count_if(
        machine.gpus, [&](const Gpu& other) { return other.rank && other.rank < gpu.rank; });
  }
}

void make_nic_ids_unique(Machine& machine) {
  int last = -1;
  for (const Nic& nic : machine.nics) last = std::max(last, number(nic.dev.value_or(kNoDev)));
  find_repeats(
      machine.nics,
      [&](const Nic& nic) {
        return key_if(usable(nic), std::pair(host_of(machine, nic.parent), nic.dev));
      },
      [&](Nic& nic, const Nic& first) {
        nic.dev = Dev{++last};
        report(machine, nic.markup, first.markup, cat("NIC dev ", first.dev.value_or(kNoDev)),
               cat("this one becomes dev ", last));
      });
}

/// One RCCL release gave every whole GPU mlopart="0".
void demote_lone_partitions(Machine& machine) {
  for (const Partitions& partitions : physical_gpus(machine)) {
    Gpu& gpu = machine.gpus[partitions.front()];
    if (partitions.size() == 1 && gpu.partition == 0) {
      gpu.partition.reset();
      gpu.lone_partition = true;
    }
  }
}

}  // namespace

void make_ids_unique(Machine& machine) {
  report_repeated_places(machine);
  make_gpu_ids_unique(machine);
  guess_hip_order(machine);
  make_nic_ids_unique(machine);
  demote_lone_partitions(machine);
}

}  // namespace xtopo
