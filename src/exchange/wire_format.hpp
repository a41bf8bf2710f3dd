// Encodes and decodes every message that a rank sends to others.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "exchange/domain_plan.hpp"
#include "job/offer.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// Raise this whenever the bytes of any gather change their meaning.
inline constexpr int kWireFormat = 7;

struct RankDescription {
  Machine machine;  ///< From describe(), with the GPU's rank in the job.
  /// Every rank of a domain plans for itself, so these must agree.
  Assignments planning_settings;
};

/// A domain's offer and plan, supposing that all domains were identical to it.
struct DomainOffer {
  HostOffer offer;
  std::uint64_t plan_hash = 0;  ///< The hash of the domain's DomainPlan.
  Bandwidth delivers;           ///< Below the offer if sibling jobs share the domain's links.
};

/// `Message` is a RankDescription, DomainOffer, DomainPlan or Findings.
template <typename Message>
std::vector<std::byte> encode(Message message);
/// Throws Error unless the bytes are one whole message.
template <typename Message>
Message decode_as(std::span<const std::byte> bytes);

/// Empty unless the bytes describe one GPU that has a rank, in a valid tree.
std::optional<RankDescription> decode(std::span<const std::byte> bytes);

}  // namespace xtopo
