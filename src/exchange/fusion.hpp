// The description that a rank sends to its domain, and the fusion of those into one machine.
#pragma once

#include "exchange/exchange.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// `machine` with only this GPU, and the ports that it may use. The GPU keeps its links to the
/// others.
Machine describe(Machine machine, GpuIndex gpu);

/// One machine from the descriptions of a host or pod, whose GPUs have their ranks in the job.
/// Devices are matched by host, address and partition, and the order given does not matter. Throws
/// Error, naming both ranks, if two descriptions conflict.
Machine fuse(std::vector<Machine> descriptions);

/// Sends `description` to the other `members`, and fuses what they all sent. `infos` is the result
/// of the first gather. Throws Error, naming the ranks, if descriptions or settings conflict.
Machine gather_domain(Exchange& exchange, std::span<const Rank> members, const Rows& infos,
                      std::vector<std::byte> description);

}  // namespace xtopo
