#include "formats/history/revision_order.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace {

// The parts of a version, in the order in which they count. It is not local to its function,
// since GCC 12 then leaves the comparison of the vectors undefined.
struct VersionKey {
  std::vector<uint64_t> numbers;
  bool is_final;
  std::string stage;  // Of a pre-release.
  uint64_t stage_number;

  auto operator<=>(const VersionKey&) const = default;
};

}  // namespace

AgreedOrder OrderAgreeingWith(uint32_t count, std::span<const std::vector<uint32_t>> lists) {
  absl::flat_hash_set<AgreedOrder::Pair> known;
  std::vector<std::vector<uint32_t>> successors(count);
  std::vector<uint32_t> waiting_for(count);
  for (const std::vector<uint32_t>& list : lists) {
    for (size_t at = 1; at < list.size(); ++at) {
      if (!known.emplace(list[at - 1], list[at]).second) continue;
      successors[list[at - 1]].push_back(list[at]);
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
    for (const uint32_t successor : successors[item]) {
      if (--waiting_for[successor] == 0) ready.insert(successor);
    }
  }
  if (order.items.size() == count) return order;

  // Each item that is left waits for another, so walking back `count` times ends on a cycle.
  std::vector<uint32_t> predecessor(count);
  for (uint32_t item = 0; item < count; ++item) {
    if (waiting_for[item] == 0) continue;
    order.items.push_back(item);
    for (const uint32_t successor : successors[item]) predecessor[successor] = item;
  }
  uint32_t on_cycle = order.items.back();
  for (uint32_t step = 0; step < count; ++step) on_cycle = predecessor[on_cycle];
  order.contradicted = {predecessor[on_cycle], on_cycle};
  return order;
}

std::vector<size_t> PositionsOutOfOrder(std::span<const int64_t> values) {
  constexpr size_t kNone = SIZE_MAX;
  std::vector<size_t> ends;  // Of the rising run of each length that ends lowest.
  std::vector<size_t> before(values.size());
  for (size_t at = 0; at < values.size(); ++at) {
    const auto end =
        std::ranges::upper_bound(ends, values[at], {}, [&](size_t one) { return values[one]; });
    before[at] = end == ends.begin() ? kNone : *(end - 1);
    if (end == ends.end()) {
      ends.push_back(at);
    } else {
      *end = at;
    }
  }
  std::vector<bool> kept(values.size());
  for (size_t at = ends.empty() ? kNone : ends.back(); at != kNone; at = before[at])
    kept[at] = true;
  std::vector<size_t> out_of_order;
  for (size_t at = 0; at < values.size(); ++at) {
    if (!kept[at]) out_of_order.push_back(at);
  }
  return out_of_order;
}

std::vector<uint32_t> OrderByVersion(std::span<const std::string> names) {
  static const RE2 version(
      R"((?i)(\D*)(\d+(?:[.\-_]\d+)*)(?:[-.]?(dev|alpha|a|beta|b|preview|pre|rc)[-.]?(\d*))?)");
  std::vector<VersionKey> keys;
  std::set<absl::string_view> prefixes;
  for (const std::string& name : names) {
    absl::string_view prefix;
    absl::string_view numbers;
    absl::string_view stage;
    absl::string_view stage_number;
    if (!Match(name, version, prefix, numbers, stage, stage_number)) return {};
    prefixes.insert(prefix);
    const auto number_of = [](absl::string_view digits) {
      uint64_t number = 0;
      return absl::SimpleAtoi(digits, &number) ? number : 0;
    };
    VersionKey& key =
        keys.emplace_back(VersionKey{.is_final = stage.empty(),
                                     .stage = stage == "dev" ? "" : absl::AsciiStrToLower(stage),
                                     .stage_number = number_of(stage_number)});
    for (const absl::string_view digits : absl::StrSplit(numbers, absl::ByAnyChar(".-_")))
      key.numbers.push_back(number_of(digits));
  }
  if (prefixes.size() != 1) return {};
  std::vector<uint32_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](uint32_t item) -> const VersionKey& { return keys[item]; });
  return order;
}

bool IsSortedByAccident(std::span<const std::string> names, std::span<const uint32_t> rows,
                        std::span<const uint32_t> by_version) {
  static const RE2 dotted_or_iso(R"(\D*(?:\d+\.\d+(?:\.\d{1,3})*(?:[^\d.].*)?|\d{4}-\d\d-\d\d))");
  const auto name_of = [&](uint32_t item) -> const std::string& { return names[item]; };
  return std::ranges::all_of(names,
                             [](const std::string& name) { return Match(name, dotted_or_iso); }) &&
         (std::ranges::equal(std::views::reverse(rows), by_version) ||
          std::ranges::is_sorted(rows, {}, name_of) ||
          std::ranges::is_sorted(rows, std::greater<>(), name_of));
}

}  // namespace perflab::formats
