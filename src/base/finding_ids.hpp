// Every id that a finding may have. A test holds docs/checks.md to this table.
#pragma once

#include <array>
#include <string_view>

namespace xtopo {

inline constexpr auto kFindingIds = std::to_array<std::string_view>({
    "acs-redirect",
    "acs-unchecked",
    "applies-to-all",
    "assumed-value",
    "below-minimum",
    "cable-misplaced",
    "cable-missing",
    "cable-slow",
    "channel-limit",
    "dangling-link",
    "dangling-symlink",
    "device-list-cut",
    "dump-failed",
    "dump-skipped",
    "fabric-not-ready",
    "few-channels",
    "file-not-needed",
    "filter-matches-nothing",
    "flat-tree",
    "gpu-not-started",
    "gpudirect-unknown",
    "gpudirect-unused",
    "graph-few-channels",
    "graph-invalid",
    "graph-slow",
    "hidden-gpus",
    "hip-disagrees",
    "host-differs",
    "host-slow",
    "host-unplaced",
    "host-unusable",
    "idle-nics",
    "log-other-machine",
    "log-too-thin",
    "map-gap",
    "missing-link",
    "missing-nic",
    "missing-partition",
    "mixed-link-layers",
    "mixed-nics",
    "nic-numbers",
    "nic-slow",
    "nic-unplaced",
    "no-device-node",
    "no-gpu",
    "no-gpudirect",
    "no-pci-data",
    "no-ring",
    "numa-unknown",
    "odd-cpu-mask",
    "one-way-link",
    "override-applied",
    "override-contradicts",
    "override-costly",
    "override-moves-nic",
    "override-numbering",
    "override-rail",
    "override-stale",
    "override-uncovered",
    "pcie-narrow",
    "pcie-slow",
    "pcie-unlike",
    "port-down",
    "rails-cross",
    "ranks-differ",
    "rccl-misreads",
    "rccl-overflow",
    "rccl-rejects",
    "rccl-two-rings",
    "rccl-version",
    "repeated-id",
    "results-fast",
    "results-slow",
    "results-unrated",
    "results-wrong",
    "rings-slow",
    "search-budget",
    "self-link",
    "setting-costly",
    "setting-ignored",
    "setting-misread",
    "setting-unused",
    "shared-memory-in-use",
    "sockets-in-use",
    "topology-changed",
    "unexpected-count",
    "unknown-attribute",
    "unknown-element",
    "unknown-link-speed",
    "unknown-link-weight",
    "unknown-link-width",
    "unusable-file",
    "uplinks-slow",
    "wide-pci-domain",
    "wrong-class",
    "wrong-cpu-mask",
    "wrong-tclass",
});

/// An id from the table. Any other text is a compile error.
class FindingId {
 public:
  consteval FindingId(const char* name) {
    for (const std::string_view known : kFindingIds) {
      if (known == name) name_ = known;
    }
    if (name_.empty()) add_this_id_to_the_table();
  }

  [[nodiscard]] constexpr std::string_view name() const { return name_; }

 private:
  static void add_this_id_to_the_table() {}  // Not constexpr, so calling it stops the compiler.

  std::string_view name_;
};

}  // namespace xtopo
