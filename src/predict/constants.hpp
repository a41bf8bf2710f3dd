#pragma once

namespace xtopo {

/// constants.inc gives each one's value, unit and source.
struct ModelConstants {
  double kernel_us;          ///< What every collective takes, before any hop.
  double process_us;         ///< Added by any launch but a graph's.
  double pytorch_us;         ///< Added to that by PyTorch.
  double thread_floor_us;    ///< The least time for each GPU that one thread launches on.
  double eager_hop_us;       ///< A hop inside a host.
  double bulk_hop_us;        ///< The same by the bulk protocol.
  double eager_host_hop_us;  ///< A hop between hosts.
  double bulk_host_hop_us;   ///< The same by the bulk protocol.
  double remote_peer_us;     ///< Posting a direct send to one rank on another host.
  double socket_hop_us;      ///< Added to a hop between hosts by TCP.

  // Shares of a rating that each kind of wire delivers.
  double xgmi_efficiency;
  double nic_efficiency;   ///< A NIC's port, and the PCIe links that lead to it.
  double pcie_efficiency;  ///< PCIe that carries hops between GPUs.
  double inner_efficiency;
  double socket_efficiency;

  // Shares of that which are left to a protocol or an algorithm.
  double eager_efficiency;
  double fan_efficiency;     ///< Direct sends to several GPUs, or to several hosts, at once.
  double direct_efficiency;  ///< Left of that to a direct collective that gathers or reduces.
  double tree_efficiency;    ///< Trees across hosts.
  double chain_efficiency;   ///< Trees on one host.

  // The range, as factors on the two parts of a time.
  double latency_low;
  double latency_high;
  double bandwidth_low;
  double bandwidth_high;
};

inline constexpr ModelConstants kModelConstants = {
#include "predict/constants.inc"
};

}  // namespace xtopo
