#include "common/formats/revision_order.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_set.h"

namespace perflab::formats {

AgreedOrder OrderAgreeingWith(uint32_t count, std::span<const std::vector<uint32_t>> lists) {
  absl::flat_hash_set<AgreedOrder::Pair> known;
  std::vector<std::vector<uint32_t>> followers(count);
  std::vector<uint32_t> waiting_for(count);
  for (const std::vector<uint32_t>& list : lists) {
    for (size_t at = 1; at < list.size(); ++at) {
      if (!known.emplace(list[at - 1], list[at]).second) continue;
      followers[list[at - 1]].push_back(list[at]);
      ++waiting_for[list[at]];
    }
  }
  std::set<uint32_t> ready;
  for (uint32_t item = 0; item < count; ++item) {
    if (waiting_for[item] == 0) ready.insert(item);
  }
  AgreedOrder order;
  while (!ready.empty()) {
    const uint32_t item = ready.extract(ready.begin()).value();
    if (!ready.empty() && !order.undecided) order.undecided = {item, *ready.begin()};
    order.items.push_back(item);
    for (const uint32_t follower : followers[item]) {
      if (--waiting_for[follower] == 0) ready.insert(follower);
    }
  }
  if (order.items.size() == count) return order;

  // Each item that is left waits for another, so walking back `count` times ends on a circle.
  std::vector<uint32_t> leader(count);
  for (uint32_t item = 0; item < count; ++item) {
    if (waiting_for[item] == 0) continue;
    order.items.push_back(item);
    for (const uint32_t follower : followers[item]) leader[follower] = item;
  }
  uint32_t on_circle = order.items.back();
  for (uint32_t step = 0; step < count; ++step) on_circle = leader[on_circle];
  order.contradicted = {leader[on_circle], on_circle};
  return order;
}

}  // namespace perflab::formats
