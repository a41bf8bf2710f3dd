// RCCL's rules, applied to a route. A verdict is cheap; its words are made only when asked for.
#pragma once

#include "xtopo/paths.hpp"

namespace xtopo {

struct P2pVerdict {
  enum class Cause { same_gpu, unreachable, disabled, distance };
  Cause cause = Cause::distance;
  bool allowed = false;
  PathClass limit = PathClass::sys;
  Path wired = {};  ///< The best way, allowed or not.
};

struct GdrVerdict {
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

  [[nodiscard]] P2pVerdict p2p(std::size_t from, std::size_t to) const;
  /// NCCL_NET_GDR_READ is not applied here: it changes no path.
  [[nodiscard]] GdrVerdict gdr(std::size_t gpu, std::size_t nic, Direction direction) const;

  /// The Hyper-V rule: how far each GPU's NIC is from it in packed ids, if the rule applies.
  [[nodiscard]] std::optional<std::uint64_t> hyper_v_distance() const;

 private:
  void relabel(GdrVerdict& verdict, const Gpu& gpu, const Nic& nic) const;
  void set_limit(GdrVerdict& verdict, const Gpu& gpu, const Nic& nic) const;

  const Paths& paths_;
};

}  // namespace xtopo
