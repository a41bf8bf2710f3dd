// The joined plans of all a job's domains, which give any rank's neighbours in any channel.
#pragma once

#include "exchange/domain_plan.hpp"
#include "exchange/sharing.hpp"
#include "job/host_order.hpp"
#include "xtopo/predict.hpp"

namespace xtopo {

class JoinedPlan {
 public:
  /// `plans` holds encoded DomainPlans. `alone` is each domain's bandwidth in a job of identical
  /// domains. Throws Error if a plan is invalid.
  JoinedPlan(RankTable ranks, const SharedBytes& plans, std::span<const Bandwidth> alone);

  [[nodiscard]] const RankTable& ranks() const { return ranks_; }
  [[nodiscard]] const HostOrder& order() const { return order_; }
  /// One for each kind of domain.
  [[nodiscard]] const std::vector<DomainPlan>& plans() const { return plans_; }
  [[nodiscard]] const DomainPlan& plan_of(int domain) const {
    return plans_[kind_of_domain_[domain]];
  }
  /// By channel, the rings that a domain runs at its position in the job.
  [[nodiscard]] const std::vector<ChannelSegment>& rings_of(int domain) const;
  [[nodiscard]] Member member_of(Rank rank) const;
  /// Whether any domain has NCCL_CROSS_NIC=0.
  [[nodiscard]] bool keeps_rails() const { return keeps_rails_; }

  [[nodiscard]] const JobSummary& summary() const { return summary_; }
  [[nodiscard]] const GraphSummary& ring_figures() const { return ring_figures_; }
  [[nodiscard]] const GraphSummary& tree_figures() const { return tree_figures_; }
  [[nodiscard]] const Predictor& predictor() const { return predictor_; }

  [[nodiscard]] Seat seat(Rank rank, std::size_t channel) const;
  [[nodiscard]] std::vector<Rank> ring(std::size_t channel) const;

 private:
  void require_channel(std::size_t channel) const;
  [[nodiscard]] HostPart part(int domain, std::size_t channel) const;
  void summarise();

  RankTable ranks_;
  HostOrder order_;
  std::vector<int> kind_of_domain_;
  std::vector<DomainPlan> plans_;
  JobSummary summary_;
  GraphSummary ring_figures_;
  GraphSummary tree_figures_;
  Predictor predictor_;
  bool keeps_rails_ = false;
};

}  // namespace xtopo
