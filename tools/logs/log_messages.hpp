// The RCCL and NCCL log messages that xtopo understands, in the formats of releases 2.4 to 2.30.
// Each message is parsed without context. String views point into the message's text.
#pragma once

#include <variant>

#include "logs/job_log.hpp"

namespace xtopo::logged {

/// The fields of a line that identify the rank that printed it.
struct Identity {
  enum class Stage { other, init_start, init_complete };
  Stage stage = Stage::other;
  std::optional<std::uint64_t> comm;  ///< A pointer, so it has meaning only within its process.
  std::optional<Rank> rank;
  std::optional<int> size;
  std::optional<int> hosts;
  std::optional<int> ranks_on_host;
  std::optional<int> local_rank;
  bool has_clique = false;
  bool is_from_trees = false;
  std::optional<PciAddress> gpu;
  std::optional<std::uint64_t> comm_id;  ///< The same on every rank.
  std::optional<std::uint64_t> parent;   ///< A split communicator has this instead of an id.
  std::string split;                     ///< Tells the children of one parent apart.
};

/// "Channel 00/0 : 1[c1000] -> 0[c1000] [receive] via NET/IB/1/GDRDMA".
struct Connected {
  Identity own;
  Rank peer{};
  std::optional<PciAddress> peer_gpu;
  int channel = 0;
  bool is_collective = true;  ///< False for point-to-point connections.
  Connection connection;
};

struct RingsConnected {};

/// "Channel 00/56 : 0 1 2 3".
struct Ring {
  int channel = 0;
  std::optional<int> channels;
  std::vector<Rank> ranks;
};

struct ChannelCount {
  int channels = 0;
};

/// "Pattern 4, crossNic 0, nChannels 2, bw 24.0/24.0, ...". One SearchChannel per channel follows.
struct SearchResult {
  bool is_ring = false;
  int channels = 0;
  double gb_per_s = 0;  ///< Of one channel, inside a host.
};

/// " 0 : NET/0 GPU/0 GPU/1 NET/0".
struct SearchChannel {
  int channel = 0;
  std::vector<std::variant<Rank, PciAddress>> gpus;  ///< Ranks in old releases.
  std::optional<Dev> entry;
  std::optional<Dev> exit;
};

/// "NET/IB: [2] mlx5_2:uverbs2:1/RoCE ... speed=100000". Its number is libibverbs', not RCCL's.
struct PortSpeed {
  std::string_view name;
  int mbit_per_s = 0;
};

/// "transport/net.cc:858 -> 3": a function returns an error to its caller.
struct ErrorReturn {
  std::string_view text;
};

/// A line that is printed only after a communicator's set-up. Without `comm`, it is the latest.
struct InUse {
  std::optional<std::uint64_t> comm;
};

/// A path line shows a PIX or PXB path to a NIC, which implies that GPUDirect is on.
struct DirectNicPath {};
struct TreeStart {};
struct TreeEnd {};
struct TreeLine {
  std::string_view text;
};

/// A LoggedProcess holds only what one line says of its process. LogBuilder merges it with the
/// rest.
using Message = std::variant<std::monostate, Identity, Connected, RingsConnected, Ring,
                             ChannelCount, SearchResult, SearchChannel, LoggedProcess, PortSpeed,
                             ErrorReturn, InUse, DirectNicPath, TreeStart, TreeEnd, TreeLine>;

/// `is_whole` is false if other output truncated the message. A truncated message is parsed only if
/// the missing part could not change its meaning.
Message parse_message(std::string_view text, bool is_whole);

/// Parses the messages that describe a process: its settings, network and NICs.
Message parse_process_message(std::string_view text);

/// The address that HIP shows for the GPU with this node id or bus id.
PciAddress alias_in(std::uint64_t id);

}  // namespace xtopo::logged
