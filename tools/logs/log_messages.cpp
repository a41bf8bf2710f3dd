#include "logs/log_messages.hpp"

#include <bit>
#include <utility>

#include "base/limits.hpp"
#include "io/scanner.hpp"

namespace xtopo::logged {
namespace {

constexpr std::size_t kLongestNetworkName = 64;

template <typename To>
std::optional<To> as(std::optional<int> value) {
  return value ? std::optional(To{*value}) : std::nullopt;
}

/// Reads "comm 0x1 rank 0 nranks 8 ...". Fields vary between releases, so they are matched by name.
void read_identity_fields(Scanner scan, Identity& identity) {
  for (std::string_view key = scan.word(); !key.empty(); key = scan.word()) {
    if (key == "comm") {
      identity.comm = scan.hex_number();
    } else if (key == "rank") {
      identity.rank = as<Rank>(scan.number());
    } else if (key == "nranks" || key == "nRanks") {
      identity.size = scan.number();
    } else if (key == "nNodes") {
      identity.hosts = scan.number();
    } else if (key == "localRanks") {
      identity.ranks_on_host = scan.number();
    } else if (key == "localRank") {
      identity.local_rank = scan.number();
    } else if (key == "MNNVL") {
      identity.has_clique = scan.number() > 0;
    } else if (key == "busId") {
      if (const auto id = scan.hex_number()) identity.gpu = alias_in(*id);
    } else if (key == "commId") {
      identity.comm_id = scan.hex_number();
    } else if (key == "parent") {
      identity.parent = scan.hex_number();
    } else if (key == "splitCount" || key == "childCount" || key == "color") {
      identity.split += cat('/', scan.number().value_or(-1));
    }
  }
  if (identity.size == 0) identity.size.reset();
  if (identity.hosts == 0) identity.hosts.reset();
  if (identity.comm_id == 0U) identity.comm_id.reset();
}

Message parse_identity(std::string_view text) {
  Identity identity;
  if (contains(text, "- Init START")) {
    identity.stage = Identity::Stage::init_start;
  } else if (contains(text, "- Init COMPLETE")) {
    identity.stage = Identity::Stage::init_complete;
  } else if (contains(text, "- Destroy COMPLETE")) {
    read_identity_fields(Scanner(text), identity);
    return identity.comm ? Message(InUse{identity.comm}) : Message();
  } else if (!contains(text, " localRank ") || !contains(text, " nNodes ")) {
    return {};
  }
  read_identity_fields(Scanner(text), identity);
  return identity.comm && identity.rank && identity.size ? Message(identity) : Message();
}

/// Reads the "comm 0x1 nRanks 08" that ends many RCCL messages. Returns whether `text` has it.
bool read_comm_suffix(std::string_view text, bool is_whole, Identity& identity) {
  const std::size_t at = text.rfind(" comm 0x");
  if (at == std::string_view::npos) return false;
  if (is_whole) read_identity_fields(Scanner(text.substr(at)), identity);
  return true;
}

/// "Trees [0] 1/-1/-1->0->-1 [1] ...", where the rank's own number is between the arrows.
Message parse_trees(Scanner scan, bool is_whole) {
  Identity identity;
  identity.is_from_trees = true;
  if (scan.take_through("->")) identity.rank = as<Rank>(scan.number());
  if (!identity.rank || !scan.take("->")) return {};
  read_comm_suffix(scan.rest(), is_whole, identity);
  return identity;
}

struct ConnectionEnd {
  Rank rank{};
  std::optional<PciAddress> gpu;
};

/// "1", "1[c1000]" or "1[1]". A device number has at most three digits, and a bus id more.
std::optional<ConnectionEnd> take_connection_end(Scanner& scan) {
  const std::optional<int> rank = scan.number();
  if (!rank) return {};
  ConnectionEnd end{Rank{*rank}, {}};
  if (!scan.rest().starts_with('[')) return end;
  scan.take("[");
  const std::optional<std::uint64_t> id = scan.hex_number();
  if (!id || !scan.take("]")) return {};
  if (*id > 0xfff) end.gpu = alias_in(*id);
  return end;
}

/// "AWS Libfabric/3(1)/GDRDMA/Shared". The plugin's name may hold spaces and slashes.
bool take_network(Scanner& scan, Connection& connection) {
  const std::string_view text = scan.rest();
  while (scan.take_through("/")) {
    const std::size_t name_length = text.size() - scan.rest().size() - 1;
    if (name_length > kLongestNetworkName) break;
    if (const std::optional<int> nic = scan.number()) {
      connection.network = printable(text.substr(0, name_length));
      connection.nic = Dev{*nic};
      connection.gdr = contains(scan.rest(), "/GDRDMA");
      return true;
    }
  }
  return false;
}

Message parse_connection(Scanner scan, int channel, std::optional<int> index, bool is_whole) {
  std::optional<ConnectionEnd> own = take_connection_end(scan);
  std::optional<ConnectionEnd> peer = scan.take("->") ? take_connection_end(scan) : std::nullopt;
  if (!own || !peer) return {};
  const bool receives = scan.take("[receive]");
  const bool has_direction = receives || scan.take("[send]");
  if (receives) std::swap(own, peer);

  Connected line;
  line.own.rank = own->rank;
  line.own.gpu = own->gpu;
  line.peer = peer->rank;
  line.peer_gpu = peer->gpu;
  line.channel = channel;
  line.is_collective = index.value_or(0) == 0;
  const bool reaches_suffix = read_comm_suffix(scan.rest(), is_whole, line.own);
  Connection& connection = line.connection;
  if (scan.take("via P2P")) {
    connection.transport = Transport::p2p;
  } else if (scan.take("via SHM") || scan.take("via direct shared memory")) {
    connection.transport = Transport::shm;
    connection.peer = line.peer;
  } else if (has_direction && scan.take("via NET/") && take_network(scan, connection) &&
             (is_whole || reaches_suffix || connection.gdr)) {
    connection.transport = Transport::net;
    connection.receives = receives;
  } else {
    return {};
  }
  return line;
}

/// Parses the text after "Channel" ("Ring" in old releases): a connection or a ring's rank list.
/// The number after the slash is a connection's index, or for a ring, the channel count.
Message parse_channel(Scanner scan, bool is_whole) {
  const std::optional<int> channel = scan.number();
  const std::optional<int> second = scan.take("/") ? scan.number() : std::nullopt;
  if (!channel || std::cmp_greater_equal(*channel, kMaxChannels) || !scan.take(":")) return {};
  if (contains(scan.rest(), "->")) return parse_connection(scan, *channel, second, is_whole);

  Ring ring{*channel, second, {}};
  while (const std::optional<int> rank = scan.number()) ring.ranks.push_back(Rank{*rank});
  // A long list ends in dots, which may stand in place of the last number's digits.
  if (scan.rest().starts_with('.') && !ring.ranks.empty()) ring.ranks.pop_back();
  const bool is_list = !ring.ranks.empty() && ring.ranks.front() == Rank{0} &&
                       second.value_or(*channel + 1) > *channel && !scan.rest().starts_with('[');
  return is_list ? Message(std::move(ring)) : Message();
}

/// Before 2.15 the bandwidth was called "speed".
Message parse_search_result(Scanner scan) {
  constexpr int kRingPattern = 4;
  const std::optional<int> pattern = scan.number();
  const std::optional<int> channels = scan.take_through("nChannels") ? scan.number() : std::nullopt;
  if (!pattern || !channels || !(scan.take(", bw") || scan.take(", speed"))) return {};
  const std::optional<double> each = scan.real();
  if (!each || !scan.take("/")) return {};
  return SearchResult{*pattern == kRingPattern, *channels, *each};
}

Message parse_search_channel(Scanner scan, int channel) {
  SearchChannel line{channel, {}, {}, {}};
  while (line.gpus.size() <= kMaxGpus) {
    const bool is_gpu = scan.take("GPU/");
    if (!is_gpu && !scan.take("NET/")) break;
    const std::string_view name = scan.word();
    const std::size_t dash = name.find('-');
    const bool is_rank = is_gpu && dash == std::string_view::npos;
    const auto id = parse_integer<std::uint64_t>(name.substr(dash + 1), is_rank ? 10 : 16);
    if (!id) return {};
    if (!is_gpu) {
      (line.gpus.empty() ? line.entry : line.exit) = Dev{static_cast<std::uint16_t>(*id)};
      continue;
    }
    line.exit.reset();  // RCCL also names NICs between GPUs.
    if (is_rank) {
      line.gpus.emplace_back(static_cast<Rank>(*id));
    } else {
      line.gpus.emplace_back(alias_in(*id));
    }
  }
  return line;
}

/// "GPU/0-3000 :GPU/0-3000 (0/5000.0/LOC) NET/0-1 (3/25.0/PXB)".
Message parse_paths(Scanner scan) {
  while (scan.take_through(" NET/")) {
    const std::string_view path = scan.take_through(")").value_or("");
    if (path.ends_with("/PIX") || path.ends_with("/PXB")) return DirectNicPath{};
  }
  return {};
}

/// Whether `text` is "file:line -> result". Result 7 means only that the work is still in progress.
bool is_error_return(std::string_view text) {
  Scanner scan(text);
  const std::string_view place = scan.word();
  if (place.empty() || !is_digit(place.back())) return false;
  if (scan.take("(")) scan.take_through(")");
  const int result = scan.take("-> ") ? scan.number().value_or(0) : 0;
  return result != 0 && result != 7 && contains(place, ":");
}

}  // namespace

PciAddress alias_in(std::uint64_t id) {
  const std::uint64_t partition =
      (id & packed::kPartitionIndex) >> std::countr_zero(packed::kPartitionIndex);
  return {static_cast<std::uint32_t>((id & packed::kBusId) >> 20),
          static_cast<std::uint8_t>(id >> 12), static_cast<std::uint8_t>(id >> 4),
          static_cast<std::uint8_t>((id & 0xf) | partition)};
}

Message parse_message(std::string_view text, bool is_whole) {
  // The function's name, such as "[Rank 7] ncclCommInitRankScalable", may come before "comm".
  constexpr std::size_t kIdentityWithin = 56;
  Scanner scan(text);
  if (scan.take("Channel ") || scan.take("Ring ")) return parse_channel(scan, is_whole);
  if (scan.take("+ ") || scan.take("CPU/")) return TreeLine{text};
  if (scan.take("=== System")) return TreeStart{};
  if (scan.take("======")) return TreeEnd{};
  if (scan.take("GPU/")) return parse_paths(scan);
  if (scan.take("Trees ")) return parse_trees(scan, is_whole);
  if (scan.take("Pattern ")) return parse_search_result(scan);
  if (scan.take("Connected all rings")) return RingsConnected{};
  if (const std::optional<int> number = scan.number()) {
    if (scan.take("coll channels")) return ChannelCount{*number};
    return is_whole && scan.take(":") ? parse_search_channel(scan, *number) : Message();
  }
  const std::string_view start = text.substr(0, kIdentityWithin);
  if (contains(start, "comm 0x")) return parse_identity(text);
  if (scan.take("comm:0x") && scan.take_through("coll channels:")) {
    const std::optional<int> channels = scan.number();
    return channels && scan.take("collnet") ? Message(ChannelCount{*channels}) : Message();
  }
  if (scan.take("Init timings")) return InUse{};
  if (contains(start, ": opCount ")) {
    const auto comm = scan.take_through(" comm ") ? scan.hex_number() : std::nullopt;
    return comm ? Message(InUse{comm}) : Message();
  }
  if (is_error_return(text)) return ErrorReturn{text};
  return is_whole ? parse_process_message(text) : Message();
}

}  // namespace xtopo::logged
