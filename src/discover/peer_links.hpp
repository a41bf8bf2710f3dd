#pragma once

#include <span>

#include "discover/packages.hpp"

namespace xtopo {

/// One entry for each GPU that `package` is wired to, by its physical address: UALoE within an
/// active pod, else XGMI of one hop. GPUs that a container hides are included where they are known.
std::vector<PeerLink> find_peer_links(Sysfs& sysfs, const Package& package,
                                      std::span<const Package> all);

}  // namespace xtopo
