#include "analyzer/release/affected_platforms.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "analyzer/alerts/alert_scope.h"
#include "analyzer/matrix/row_scope.h"
#include "config/validate.h"

namespace perflab::analyzer::release {
namespace {

constexpr size_t kMostPlatformsNamed = 3;
constexpr size_t kMostTraitsNamed = 2;

using Trait = std::string (*)(const v1::Platform&);

constexpr std::array<Trait, 4> kTraits = {
    [](const v1::Platform& one) { return SystemName(one.facts().os()); },
    [](const v1::Platform& one) { return one.facts().arch(); },
    [](const v1::Platform& one) {
      return one.configuration() == config::kDefaultConfiguration ? "" : one.configuration();
    },
    SystemAndArchitecture};

struct Shared {
  std::set<std::string> values;  // Those of a trait that some showing platform has.
  size_t compared = 0;           // How many platforms have one of them.
  bool others_are_sure = true;
};

Shared SharedOf(Trait trait, const v1::Matrix& matrix, std::span<const Showing> showings) {
  Shared shared;
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    if (showings[at] == Showing::kYes) shared.values.insert(trait(matrix.platforms(at)));
  }
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    if (showings[at] == Showing::kNotCompared) continue;
    if (shared.values.contains(trait(matrix.platforms(at)))) {
      ++shared.compared;
    } else if (showings[at] == Showing::kPerhaps) {
      shared.others_are_sure = false;
    }
  }
  return shared;
}

// The fewest values of one trait that all showing platforms have and no other does. Failing that,
// the narrowest single value that they all have. Empty if there is neither.
std::string ByTrait(const v1::Matrix& matrix, std::span<const Showing> showings, size_t showing,
                    size_t compared) {
  std::optional<Shared> best;
  const auto looseness = [&](const Shared& one) {
    return std::pair(one.compared, one.values.size());
  };
  for (const Trait trait : kTraits) {
    Shared shared = SharedOf(trait, matrix, showings);
    if (shared.values.contains("") || shared.compared == compared ||
        shared.values.size() > (shared.compared == showing ? kMostTraitsNamed : 1))
      continue;
    if (!best || looseness(shared) < looseness(*best)) best = std::move(shared);
  }
  if (!best) return "";
  const std::string named = JoinWithAnd({best->values.begin(), best->values.end()});
  if (best->compared == showing) return best->others_are_sure ? named + " only" : "all " + named;
  return absl::StrCat(showing, " of ", best->compared, " ", named,
                      best->others_are_sure ? " only" : "");
}

// "5 of 7 arm64 and 4 of 18 x64".
std::string InShares(const v1::Matrix& matrix, std::span<const Showing> showings) {
  auto platforms = matrix.platforms();
  v1::Row row;
  for (int at = 0; at < platforms.size(); ++at) {
    platforms[at].mutable_facts()->set_os(SystemName(platforms[at].facts().os()));
    if (showings[at] == Showing::kNotCompared) continue;
    v1::Cell& cell = *row.add_cells();
    cell.set_platform(at);
    cell.set_verdict(showings[at] == Showing::kYes ? v1::VERDICT_SLOWER : v1::VERDICT_SAME);
  }
  const std::string where = WhereVerdictHolds(row, platforms, v1::VERDICT_SLOWER);
  return std::string(absl::StripPrefix(absl::StripPrefix(where, "only "), "on "));
}

}  // namespace

std::string Where(const v1::Matrix& matrix, std::span<const Showing> showings) {
  std::vector<std::string> showing;
  std::vector<std::string> others;
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    if (showings[at] == Showing::kNotCompared) continue;
    (showings[at] == Showing::kYes ? showing : others).push_back(DisplayNameOf(matrix.platforms(at)));
  }
  if (showing.empty()) return "";
  if (showing.size() == 1) return showing.front();
  if (others.empty())
    return showing.size() == showings.size() ? "all platforms" : "wherever it was compared";
  const size_t compared = showing.size() + others.size();
  const bool all_but_one = others.size() == 1 && compared == showings.size() &&
                           std::ranges::count(showings, Showing::kPerhaps) == 0;
  std::string by_trait = ByTrait(matrix, showings, showing.size(), compared);
  if (!by_trait.empty()) return by_trait;
  if (showing.size() <= kMostPlatformsNamed) return JoinWithAnd(std::move(showing));
  return all_but_one ? "all but " + others.front() : InShares(matrix, showings);
}

std::string SystemAndArchitecture(const v1::Platform& platform) {
  const v1::Facts& facts = platform.facts();
  return std::string(
      absl::StripAsciiWhitespace(absl::StrCat(SystemName(facts.os()), " ", facts.arch())));
}

}  // namespace perflab::analyzer::release
