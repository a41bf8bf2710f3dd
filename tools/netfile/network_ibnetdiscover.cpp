// The output of ibnetdiscover. By default it has a record for each node, and a line for each port
// that is cabled:
//
//   Switch 65 "S-00000000000000a1"  # "leaf1" enhanced port 0 lid 3 lmc 0
//   [1] "H-00000000000000b1"[1](b1) # "gpu1 mlx5_0" lid 7 4xNDR
//
// With --ports, each line stands alone:
//
//   CA 7 1 0xb1 4x NDR - SW 3 1 0xa1 ( 'gpu1 mlx5_0' - 'leaf1' )
#include <algorithm>
#include <array>
#include <bitset>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/scanner.hpp"
#include "netfile/readers.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

struct LaneRate {
  std::string_view name;
  double gbit_per_s;
};

/// The nominal rates per lane, as a port's `rate` in sysfs also uses.
constexpr auto kLaneRates = std::to_array<LaneRate>({
    {"SDR", 2.5},
    {"DDR", 5},
    {"QDR", 10},
    {"FDR10", 10},
    {"FDR", 14},
    {"EDR", 25},
    {"HDR", 50},
    {"NDR", 100},
    {"XDR", 200},
});

/// The rate for a width such as "4" and a speed such as "NDR". Empty if either is unknown.
std::optional<Bandwidth> scanned_rate(std::string_view width, std::string_view speed) {
  const std::optional<std::uint8_t> lanes = parse_integer<std::uint8_t>(width);
  for (const LaneRate& rate : kLaneRates) {
    if (lanes > 0 && rate.name == speed) return Bandwidth{*lanes * rate.gbit_per_s / 8};
  }
  return {};
}

/// One end of a cable.
struct ScannedPort {
  enum class Kind { adapter, network_switch, router };
  Kind kind = Kind::adapter;
  std::uint64_t guid = 0;
  std::uint8_t port = 0;
  std::string_view description;  ///< The node description, such as "gpu12 mlx5_0".
};

/// "leaf7" from "MF0;leaf7:MQM9701/U1", which is how a managed NVIDIA switch describes itself.
std::string_view scanned_switch_name(std::string_view description) {
  if (!description.starts_with("MF0;")) return trim(description);
  description.remove_prefix(4);
  return description.substr(0, description.find(':'));
}

/// Builds a Network from cables. An adapter's host is inferred from its description.
class NetworkScan {
 public:
  explicit NetworkScan(std::string file) : file_(std::move(file)) {}

  /// A cable may be added from both its ends. Descriptions must outlive this object.
  void add_cable(const ScannedPort& from, const ScannedPort& to, std::optional<Bandwidth> rate) {
    using Kind = ScannedPort::Kind;
    if (from.kind != Kind::network_switch) {
      if (to.kind == Kind::network_switch) add_cable(to, from, rate);
      return;
    }
    const SwitchIndex own = switch_at(from);
    if (!claim(own, from.port)) return;
    require_within(++cables_, kMaxNetworkLinks, "cables", file_);
    if (to.kind == Kind::adapter) add_adapter(to, own, rate);
    if (to.kind != Kind::network_switch) return;
    const SwitchIndex other = switch_at(to);
    if (claim(other, to.port) && other != own) network_.uplinks.push_back({own, other, rate});
  }

  /// Throws Error if there is no switch, or no host with a name.
  Network finish() && {
    if (network_.switches.empty()) {
      throw Error(
          file_,
          "the scan found no switch, so the port that it started from was probably down; run "
          "ibnetdiscover from an active port, which -C and -P choose");
    }
    if (network_.hosts.empty()) {
      throw Error(
          file_,
          "no adapter in the scan names its host; run rdma-ndd on the hosts, which puts their "
          "names in the node descriptions");
    }
    require_within(assign_levels(network_), kMaxSwitchLevels, "levels of switches", file_);
    tell_switches_apart();
    // The order of a scan depends on where it started.
    std::ranges::sort(network_.hosts, {}, &Network::Host::name);
    for (Network::Host& host : network_.hosts)
      std::ranges::stable_sort(host.ports, {}, &Network::Port::adapter);
    network_.lists_cables = true;
    return std::move(network_);
  }

 private:
  SwitchIndex switch_at(const ScannedPort& end) {
    const auto [entry, is_new] = switches_.try_emplace(end.guid, network_.switches.next_index());
    if (is_new) {
      require_within(switches_.size(), kMaxSwitches, "switches", file_);
      network_.switches.add({std::string(scanned_switch_name(end.description))});
      cabled_ports_.emplace_back();
    }
    return entry->second;
  }

  /// Marks a switch's port as cabled, and returns whether it was free.
  bool claim(SwitchIndex at, std::uint8_t port) {
    const bool was_free = !cabled_ports_[at].test(port);
    cabled_ports_[at].set(port);
    return was_free;
  }

  void add_adapter(const ScannedPort& adapter, SwitchIndex leaf, std::optional<Bandwidth> rate) {
    // SHARP's aggregation node is a part of the switch.
    if (adapter.description.ends_with("Aggregation Node")) return;
    // By convention a description is "host mlx5_0" or "host HCA-1". Until the host sets one, an
    // adapter has the vendor's default, such as "MT4129 ConnectX7 Mellanox Technologies".
    const std::vector<std::string_view> parts = words(adapter.description);
    std::string port(parts.size() > 1 ? parts[1] : "");
    const bool is_device = port.starts_with("HCA-") || contains(port, "_");
    if (parts.empty() || parts[0] == "localhost" || parts[0].starts_with("localhost.") ||
        (parts.size() > 2 && !is_device)) {
      ++network_.switches[leaf].unnamed_ports;
      return;
    }
    const auto [entry, is_new] = hosts_.try_emplace(parts[0], network_.hosts.next_index());
    if (is_new) network_.hosts.add({std::string(parts[0])});
    require_within(hosts_.size(), kMaxHosts, "hosts", file_);
    if (adapter.port > 1) port += cat(':', int{adapter.port});
    network_.hosts[entry->second].ports.push_back({leaf, std::move(port), rate});
  }

  /// Unmanaged switches all have the vendor's default description, so append the GUID to repeated
  /// names.
  void tell_switches_apart() {
    std::unordered_map<std::string, int> uses;
    for (const Network::Switch& at : network_.switches) ++uses[at.name];
    for (const auto& [guid, at] : switches_) {
      std::string& name = network_.switches[at].name;
      if (name.empty() || uses[name] > 1) name += cat(name.empty() ? "" : " ", hex(guid, 16));
    }
  }

  std::string file_;
  Network network_;
  std::unordered_map<std::uint64_t, SwitchIndex> switches_;
  std::unordered_map<std::string_view, NetworkHostIndex> hosts_;
  BySwitch<std::bitset<256>> cabled_ports_;
  std::size_t cables_ = 0;
};

class IbnetdiscoverReader {
 public:
  explicit IbnetdiscoverReader(const std::string& file) : file_(file), scan_(file) {}

  Network read(std::string_view text) && {
    const bool ends_in_mid_line = !text.ends_with('\n');
    while (!text.empty()) {
      line_ = trim(take_line(text));
      is_unfinished_ = ends_in_mid_line && text.empty();
      ++line_number_;
      read_line();
    }
    if (ends_.empty() && !tool_error_.empty())
      throw Error(file_, cat("the scan failed: ", quote(tool_error_)));
    require_both_ends();
    return std::move(scan_).finish();
  }

 private:
  using Kind = ScannedPort::Kind;

  struct CableEnds {
    std::string_view description;
    int unlisted = 0;  ///< The cables that lead to the node, less those that are listed from it.
  };

  /// A whole scan lists each cable from both its ends. A part of one would seem to be a network
  /// that has lost hosts and cables.
  void require_both_ends() const {
    std::optional<std::string_view> first;
    for (const auto& [guid, node] : ends_) {
      if (node.unlisted > 0 && (!first || node.description < *first)) first = node.description;
    }
    if (!first) return;
    throw Error(file_, cat("the scan is cut short: cables lead to ", quote(*first),
                           ", but its own ports are missing; give all of ibnetdiscover's output"));
  }

  void read_line() {
    const std::string_view start = line_.substr(0, 7);
    const std::string_view word = start.substr(0, start.find_first_of(" \t"));
    if (line_.starts_with('[')) {
      // A shell's prompt may start with a bracket too.
      if (line_.size() == 1 || is_digit(line_[1])) read_port_of_record();
    } else if (word == "Switch" || word == "Ca" || word == "Rt") {
      Scanner scan(line_);
      node_ = take_node(scan);
      node_->description = take_description(scan);
      if (is_unfinished_) refuse_line();
    } else if (word == "SW" || word == "CA" || word == "RT") {
      read_lone_port();
    } else if (tool_error_.empty() && line_.starts_with("ib")) {
      tool_error_ = line_;
    }
  }

  [[noreturn]] void refuse_line() const {
    throw Error(cat(file_, ':', line_number_),
                cat("this line of the scan is malformed or cut short: ", quote(line_)));
  }

  template <typename T>
  [[nodiscard]] T required(const std::optional<T>& value) const {
    if (!value) refuse_line();
    return *value;
  }

  std::string_view take_between(Scanner& scan, const char* open, const char* close) const {
    return required(scan.take_through(open) ? scan.take_through(close) : std::nullopt);
  }

  /// Takes a name such as "S-00000000000000a1".
  ScannedPort take_node(Scanner& scan) const {
    const std::string_view name = take_between(scan, "\"", "\"");
    ScannedPort node;
    node.kind = name.starts_with("S-")   ? Kind::network_switch
                : name.starts_with("H-") ? Kind::adapter
                                         : Kind::router;
    node.guid = required(parse_integer<std::uint64_t>(name.substr(name.find('-') + 1), 16));
    return node;
  }

  std::uint8_t take_port(Scanner& scan) const {
    return required(parse_integer<std::uint8_t>(take_between(scan, "[", "]")));
  }

  /// Reads up to the last quote, since a description may itself contain quotes.
  static std::string_view take_description(Scanner& scan) {
    const std::string_view rest = scan.rest();
    const std::size_t open = rest.find('"');
    const std::size_t close = rest.rfind('"');
    if (open == close) return {};
    scan = Scanner(rest.substr(close + 1));
    return rest.substr(open + 1, close - open - 1);
  }

  void read_port_of_record() {
    Scanner scan(line_);
    ScannedPort own = required(node_);
    own.port = take_port(scan);
    ScannedPort peer = take_node(scan);
    peer.port = take_port(scan);
    peer.description = take_description(scan);

    // The rest of the line looks like " lid 7 4xNDR", and --full adds more words.
    const std::string_view rest = scan.rest();
    std::optional<Bandwidth> rate;
    if (const std::size_t x = rest.find('x'); x != std::string_view::npos) {
      const std::size_t start = rest.rfind(' ', x) + 1;
      rate = scanned_rate(rest.substr(start, x - start),
                          rest.substr(x + 1, rest.find(' ', x) - x - 1));
    }
    if (is_unfinished_ && !rate) refuse_line();
    add_cable(own, peer, rate);
  }

  void read_lone_port() {
    constexpr std::size_t kWordsOfOneEnd = 6;  // Kind, LID, port, GUID, width and speed.
    constexpr std::size_t kPeerAt = 7;
    constexpr std::size_t kLongestFields = 256;
    constexpr std::string_view kBetween = "' - '";
    const std::size_t open = line_.find('\'');
    const std::vector<std::string_view> fields =
        words(line_.substr(0, std::min(open, kLongestFields)));
    if (open != std::string_view::npos && fields.size() <= kWordsOfOneEnd) return;  // No cable.

    const std::size_t middle = line_.find(kBetween);
    const std::size_t close = line_.rfind('\'');
    const bool is_whole = fields.size() >= kPeerAt + 4 && middle != std::string_view::npos &&
                          open < middle && close >= middle + kBetween.size();
    if (!is_whole) refuse_line();

    const auto end_at = [&](std::size_t field, std::size_t from, std::size_t to) {
      return ScannedPort{fields[field] == "SW"   ? Kind::network_switch
                         : fields[field] == "CA" ? Kind::adapter
                                                 : Kind::router,
                         required(parse_integer<std::uint64_t>(fields[field + 3], 16)),
                         required(parse_integer<std::uint8_t>(fields[field + 2])),
                         line_.substr(from, to - from)};
    };
    add_cable(end_at(0, open + 1, middle), end_at(kPeerAt, middle + kBetween.size(), close),
              scanned_rate(trim(fields[4], "x"), fields[5]));
  }

  void add_cable(const ScannedPort& from, const ScannedPort& to, std::optional<Bandwidth> rate) {
    --ends_[from.guid].unlisted;
    CableEnds& far = ends_[to.guid];
    far = {to.description, far.unlisted + 1};
    scan_.add_cable(from, to, rate);
  }

  const std::string& file_;
  NetworkScan scan_;
  std::string_view line_;
  int line_number_ = 0;
  std::optional<ScannedPort> node_;  ///< The node whose record is being read.
  std::string_view tool_error_;      ///< The tool's first message, such as "ibwarn: ...".
  bool is_unfinished_ = false;       ///< The line is the last, and has no line end.
  std::unordered_map<std::uint64_t, CableEnds> ends_;  ///< By GUID.
};

}  // namespace

Network read_ibnetdiscover(std::string_view text, const std::string& file) {
  return IbnetdiscoverReader(file).read(text);
}

}  // namespace xtopo
