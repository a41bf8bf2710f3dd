#include "netfile/network_file.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/text_decoder.hpp"
#include "netfile/readers.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

using NetworkReader = Network (*)(std::string_view, const std::string&);

struct NetworkSignature {
  std::string_view start;  ///< A line's start, in lower case, without blanks, quotes or list marks.
  NetworkReader reader;
};

constexpr auto kNetworkSignatures = std::to_array<NetworkSignature>({
    {"switchname=", read_slurm_conf},
    {"blockname=", read_slurm_conf},
    {"ringname=", read_slurm_conf},
    {"topology:", read_slurm_yaml},
    {"vendid=", read_ibnetdiscover},
    {"#topologyfile:generated", read_ibnetdiscover},
    {"ibwarn:", read_ibnetdiscover},
    {"ibpanic:", read_ibnetdiscover},
    {"ibnetdiscover:", read_ibnetdiscover},
});

/// Whether `line` starts a record of ibnetdiscover, as "Switch 65" and "CA 134" do.
bool starts_scan_record(std::string_view line) {
  const std::string_view kind = line.substr(0, line.find_first_of(kBlanks));
  const std::string_view rest = trim(line.substr(kind.size()));
  return (kind == "Switch" || kind == "Ca" || kind == "SW" || kind == "CA") && !rest.empty() &&
         is_digit(rest.front());
}

/// The first recognised line decides the format. A prompt or a banner may come before it.
NetworkReader reader_for(std::string_view text) {
  constexpr std::size_t kLongestStart = 64;
  constexpr std::string_view kLeftOut = " \t\"-[{";
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (starts_scan_record(line)) return read_ibnetdiscover;
    std::string start = lower(line.substr(0, kLongestStart));
    std::erase_if(start, [&](char letter) { return kLeftOut.find(letter) < kLeftOut.size(); });
    for (const NetworkSignature& signature : kNetworkSignatures) {
      if (start.starts_with(signature.start)) return signature.reader;
    }
  }
  return nullptr;
}

}  // namespace

bool looks_like_network(std::string_view text) { return reader_for(text) != nullptr; }

Network read_network(std::string_view bytes, const std::string& file) {
  TextDecoder decoder;
  std::string_view text = decoder.decode(bytes);
  std::string with_line_feeds;
  if (text.find('\n') == std::string_view::npos) {
    std::ranges::replace_copy(text, std::back_inserter(with_line_feeds), '\r', '\n');
    text = with_line_feeds;
  }
  if (trim(text).empty()) throw Error(file, "the network file is empty");
  require_within(std::ranges::count(text, '\n'), kMaxNetworkLines, "lines", file);

  const NetworkReader reader = reader_for(text);
  if (reader == nullptr) {
    throw Error(file,
                "no switch, block or ring is in it; a network file is Slurm's topology.conf or "
                "topology.yaml, or the output of `scontrol show topology` or `ibnetdiscover`");
  }
  Network network = reader(text, file);
  network.file = file;
  return network;
}

}  // namespace xtopo
