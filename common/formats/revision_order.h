#pragma once

#include <cstdint>
#include <optional>
#include <span>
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

}  // namespace perflab::formats
