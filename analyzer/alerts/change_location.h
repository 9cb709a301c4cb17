#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <vector>

#include "analyzer/history/branch_history.h"

namespace perflab::analyzer {

// Where on a timeline a change may lie: for each position, how unlikely it is, in nats, that this
// is the first revision with the change.
class ChangeLocation {
 public:
  // No one series can rule a position out more firmly.
  static constexpr double kMostCost = 20;

  ChangeLocation() = default;
  ChangeLocation(uint32_t first, std::vector<double> costs)
      : first_(first), costs_(std::move(costs)) {}

  // Anywhere in the span, with no position likelier than another.
  static ChangeLocation Uniform(RevisionSpan span) {
    return {span.first, std::vector<double>(span.last + 1 - span.first)};
  }

  // The positions that have a cost of their own.
  RevisionSpan extent() const {
    return {first_, first_ + static_cast<uint32_t>(costs_.size()) - 1};
  }

  double CostAt(uint32_t position) const {
    return extent().Overlaps({position, position}) ? costs_[position - first_] : beyond_;
  }

  double LeastCostIn(RevisionSpan span) const {
    double least = beyond_;
    for (uint32_t at = std::max(span.first, first_); at <= std::min(span.last, extent().last); ++at)
      least = std::min(least, CostAt(at));
    return least;
  }

  // From the first to the last position that cannot be ruled out.
  RevisionSpan Likely() const { return Under(kLikelyCost); }

  // The same, where missing the true position would cost far more than searching a few more.
  RevisionSpan Possible() const { return Under(kPossibleCost); }

  // The log-likelihood that is lost by taking both for one change.
  double CostOfJoining(const ChangeLocation& other) const {
    double least = beyond_ + other.beyond_;
    for (uint32_t at = first_; at <= extent().last; ++at)
      least = std::min(least, CostAt(at) + other.CostAt(at));
    return least;
  }

  void Join(const ChangeLocation& other) {
    const double least = CostOfJoining(other);
    for (uint32_t at = first_; at <= extent().last; ++at)
      costs_[at - first_] += other.CostAt(at) - least;
    beyond_ += other.beyond_ - least;
  }

  // Takes in wherever the other may lie.
  void Widen(const ChangeLocation& other) {
    const uint32_t first = std::min(first_, other.first_);
    std::vector<double> costs;
    for (uint32_t at = first; at <= std::max(extent().last, other.extent().last); ++at)
      costs.push_back(std::min(CostAt(at), other.CostAt(at)));
    *this = {first, std::move(costs)};
  }

 private:
  static constexpr double kLikelyCost = 3;
  static constexpr double kPossibleCost = 8;

  RevisionSpan Under(double limit) const {
    const auto is_under = [=](double cost) { return cost < limit; };
    const auto first = std::ranges::find_if(costs_, is_under);
    const auto end = std::ranges::find_if(std::views::reverse(costs_), is_under).base();
    return {static_cast<uint32_t>(first_ + (first - costs_.begin())),
            static_cast<uint32_t>(first_ + (end - costs_.begin()) - 1)};
  }

  uint32_t first_ = 0;
  std::vector<double> costs_;  // The least is 0.
  double beyond_ = kMostCost;  // At every position outside the extent.
};

}  // namespace perflab::analyzer
