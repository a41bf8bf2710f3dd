// The P2P and GPUDirect verdicts, in words.
#include "graph/policy.hpp"
#include "topo/text.hpp"

namespace xtopo {
namespace {

std::string against_limit(PathClass distance, PathClass limit, std::string_view origin) {
  return cat(to_string(distance), distance <= limit ? " is within" : " is beyond", " the limit of ",
             to_string(limit), origin);
}

}  // namespace

Decision Paths::p2p(std::size_t from, std::size_t to) const {
  using enum P2pVerdict::Cause;
  const P2pVerdict verdict = Policy(*this).p2p(from, to);
  switch (verdict.cause) {
    case same_gpu: return {true, "it is the same GPU"};
    case unreachable: return {false, "no wire joins the two; they meet only over the network"};
    case disabled: return {false, "disabled by " + cite(settings_, "NCCL_P2P_DISABLE")};
    case distance: break;
  }
  std::string origin;
  if (settings_.p2p_level) {
    origin = ", set by " + cite(settings_, "NCCL_P2P_LEVEL");
  } else if (verdict.limit != PathClass::sys) {
    origin = ", the default on Intel, ARM and Zhaoxin CPUs";
  }
  return {verdict.allowed, against_limit(verdict.wired.path_class, verdict.limit, origin)};
}

Decision Paths::gdr(std::size_t gpu, std::size_t nic, Direction direction) const {
  using enum GdrVerdict::Cause;
  const GdrVerdict verdict = Policy(*this).gdr(gpu, nic, direction);
  switch (verdict.cause) {
    case unreachable: return {false, "the NIC is on another host, or not in this rank's list"};
    case gpu_lacks_it:
      return {false, machine_.discovered ? "the kernel offers the GPU neither peer memory nor "
                                           "DMA-BUF, or an override says gdr=\"0\""
                                         : "the file does not give the GPU gdr=\"1\""};
    case nic_lacks_it: return {false, "the NIC does not support it"};
    case partition:
      return {false, "disabled for partitions by " + cite(settings_, "NCCL_NET_GDR_MLOPART")};
    case distance: break;
  }
  if (verdict.allowed && direction == Direction::send && !settings_.net_gdr_read) {
    return {false, "disabled for sends by " + cite(settings_, "NCCL_NET_GDR_READ")};
  }
  std::string origin;
  if (settings_.net_gdr_level) origin = ", set by " + cite(settings_, "NCCL_NET_GDR_LEVEL");
  if (!verdict.limit_rule.empty()) origin = cat(", raised because ", verdict.limit_rule);
  if (!verdict.relabel_rule.empty()) origin += cat("; ", verdict.relabel_rule);
  return {verdict.allowed, against_limit(verdict.wired.path_class, verdict.limit, origin)};
}

}  // namespace xtopo
