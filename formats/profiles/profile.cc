#include "formats/profiles/profile.h"

#include <algorithm>
#include <ranges>

namespace perflab::profiles {

Costs& Costs::operator+=(const Costs& other) {
  for (size_t kind = 0; kind < size(); ++kind) (*this)[kind] += other[kind];
  return *this;
}

Costs& Costs::operator-=(const Costs& other) {
  for (size_t kind = 0; kind < size(); ++kind) (*this)[kind] -= other[kind];
  return *this;
}

Costs& Costs::operator*=(double factor) {
  for (double& cost : *this) cost *= factor;
  return *this;
}

bool Profile::IsLibrary(const std::string& function) const {
  const auto found = functions.find(function);
  return found != functions.end() && found->second.library;
}

const std::string& Profile::InnermostUserFunction(const Stack& stack) const {
  for (const std::string& function : std::views::reverse(stack)) {
    if (!IsLibrary(function)) return function;
  }
  return stack.back();
}

Costs Profile::Total() const {
  Costs total;
  for (const auto& [stack, costs] : stacks) total += costs;
  return total;
}

void Profile::Scale(double factor) {
  for (auto& [stack, costs] : stacks) costs *= factor;
  for (auto& [location, costs] : locations) costs *= factor;
  for (auto& [location, count] : executed) count *= factor;
  heap_calls *= factor;
}

void Profile::DistributeTime(double whole_ns, CostKind by) {
  Scale(whole_ns / Total()[by]);
  for (auto& [stack, costs] : stacks) costs[kTimeNs] = costs[by];
  for (auto& [location, costs] : locations) costs[kTimeNs] = costs[by];
}

}  // namespace perflab::profiles
