// Distributes bytes from some ranks to all. Ranks first gather only a hash and a size. Bytes that
// several ranks share are then sent once, or not at all if every rank already has them.
#pragma once

#include "exchange/rank_table.hpp"
#include "job/host_order.hpp"

namespace xtopo {

using Bytes = std::vector<std::byte>;

/// Domains that gave the same bytes are of one kind. Kinds are numbered by their lowest ranks.
struct SharedBytes {
  std::vector<int> kind_of_domain;
  std::vector<NetworkAddress> addresses;  ///< By domain.
  std::vector<Rank> senders;              ///< The first rank of each kind.
  std::vector<Bytes> bytes;               ///< By kind. To be read only inside Exchange::attempt().
};

/// Every rank calls this. Throws Error if two ranks of one domain give different bytes.
SharedBytes share_by_domain(Exchange& exchange, const RankTable& ranks, const Bytes& own,
                            const NetworkAddress& address);

/// Every rank calls this, and at most one passes any bytes. Every rank gets those bytes, and may
/// read them only inside Exchange::attempt().
Bytes broadcast(Exchange& exchange, const Bytes& own);

}  // namespace xtopo
