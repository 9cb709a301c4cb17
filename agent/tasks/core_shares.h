// Shares a machine out between a server and its load. No I/O.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace perflab::agent {

struct CoreShares {
  std::vector<int> server;
  std::vector<int> load;
};

// `processors` has the threads of one core side by side. The load gets up to half of them, in
// pairs, so that the two share no core's caches. With fewer than two, both get them all.
inline CoreShares ShareCores(const std::vector<int>& processors) {
  if (processors.size() < 2) return {processors, processors};
  const std::ptrdiff_t pairs_for_load = std::ssize(processors) / 4;
  const auto cut = processors.end() - std::max<std::ptrdiff_t>(2 * pairs_for_load, 1);
  return {{processors.begin(), cut}, {cut, processors.end()}};
}

}  // namespace perflab::agent
