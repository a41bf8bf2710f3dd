// RCCL's P2P and GPUDirect rules, applied to a route. The planner queries every pair of devices, so
// a decision holds only a cause code. Paths::p2p() and Paths::gdr() turn the code into a sentence.
#pragma once

#include "xtopo/paths.hpp"

namespace xtopo {

struct P2pDecision {
  enum class Cause { same_gpu, unreachable, disabled, distance };
  Cause cause = Cause::distance;
  bool allowed = false;
  PathClass limit = PathClass::sys;
  Path wired = {};  ///< The best physical route, whether or not P2P is allowed.
};

struct GdrDecision {
  enum class Cause { unreachable, gpu_lacks_it, nic_lacks_it, partition, distance };
  Cause cause = Cause::distance;
  bool allowed = false;
  PathClass limit = PathClass::pxb;
  std::string_view limit_rule = {};    ///< What raised the limit, if anything did.
  std::string_view relabel_rule = {};  ///< What changed the class of `wired`, if anything did.
  Path wired = {};
};

class Policy {
 public:
  explicit Policy(const Paths& paths) : paths_(paths) {}

  [[nodiscard]] P2pDecision p2p(GpuIndex from, GpuIndex to) const;
  /// Whether NCCL_P2P_LEVEL or NCCL_P2P_DISABLE is set, and RCCL disregards it on this GPU's CPU.
  [[nodiscard]] bool cpu_overrides_p2p_settings(GpuIndex gpu) const;
  /// A fast path for p2p(): the link that it would choose, if the route is one allowed link.
  [[nodiscard]] std::optional<LinkId> direct_link(GpuIndex from, GpuIndex to) const;
  /// NCCL_NET_GDR_READ is left to the caller.
  [[nodiscard]] GdrDecision gdr(GpuIndex gpu, NicIndex nic, Direction direction) const;

  /// The distance in packed PCI ids from each GPU to its NIC, if the Hyper-V pairing rule applies.
  [[nodiscard]] std::optional<std::uint64_t> hyper_v_distance() const;

 private:
  void relabel(GdrDecision& decision, const Gpu& gpu, const Nic& nic) const;
  void set_limit(GdrDecision& decision, const Gpu& gpu, const Nic& nic) const;

  const Paths& paths_;
};

}  // namespace xtopo
