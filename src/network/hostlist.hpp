// Slurm's short form for a list of hosts, such as "login,gpu[01-04,12]".
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace xtopo {

/// Items are separated by commas or white space, and an item may have several ranges. Throws Error
/// at `where` if the list is malformed or has more than kMaxHosts names. The names are counted
/// before any is expanded.
std::vector<std::string> expand_hostlist(std::string_view list, std::string_view where);

/// A list that expands to `names`, in their order.
std::string compress_hostlist(std::span<const std::string> names);

}  // namespace xtopo
