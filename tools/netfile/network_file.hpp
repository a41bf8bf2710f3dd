// Reads the files that describe the network between hosts.
#pragma once

#include <string>
#include <string_view>

#include "network/network.hpp"

namespace xtopo {

/// Reads Slurm's topology.conf or topology.yaml, or the output of `scontrol show topology` or
/// `ibnetdiscover`. The contents decide which it is; `file` is only for messages. Throws Error if
/// the text is none of them, is malformed, or has no host.
Network read_network(std::string_view bytes, const std::string& file);

/// Whether decoded text has a line of one of those formats.
bool looks_like_network(std::string_view text);

/// The readers of the individual formats, which take decoded text.
Network read_slurm_conf(std::string_view text, const std::string& file);
Network read_slurm_yaml(std::string_view text, const std::string& file);
Network read_ibnetdiscover(std::string_view text, const std::string& file);

/// Removes the first line from `text` and returns it trimmed. A scan of a large network has a
/// million lines, so the lines are not collected in a list.
std::string_view take_network_line(std::string_view& text);

}  // namespace xtopo
