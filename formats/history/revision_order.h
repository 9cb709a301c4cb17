// Works out the order of the revisions in a history.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace perflab::formats {

struct AgreedOrder {
  using Pair = std::pair<uint32_t, uint32_t>;

  // Every item. Where the lists leave a choice or disagree, the lower number goes first.
  std::vector<uint32_t> items;
  std::optional<Pair> undecided;     // Two that no list puts in order.
  std::optional<Pair> contradicted;  // Two that the lists put both ways.
};

// Orders the items from 0 to `count` - 1 as all of `lists` do. No list may repeat an item.
AgreedOrder OrderAgreeingWith(uint32_t count, std::span<const std::vector<uint32_t>> lists);

// The positions of the fewest values without which the rest never fall, in order.
std::vector<size_t> PositionsOutOfOrder(std::span<const int64_t> values);

// The items in the order of the numbers in their names, as v1.9 comes before v1.10. Empty unless
// all are alike apart from those numbers, and from an ending such as -rc1.
std::vector<uint32_t> OrderByVersion(std::span<const std::string> names);

// True if `rows` has versions or dates newest first, or sorted as text, so that `by_version` is
// what was meant. A single number will not do, since HEAD~2 comes before HEAD~1.
bool IsSortedByAccident(std::span<const std::string> names, std::span<const uint32_t> rows,
                        std::span<const uint32_t> by_version);

}  // namespace perflab::formats
