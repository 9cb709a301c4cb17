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

struct TraitMatch {
  std::set<std::string> values;  // Those of a trait that some affected platform has.
  size_t compared = 0;           // How many platforms have one of them.
  bool others_are_sure = true;
};

TraitMatch TraitMatchOf(Trait trait, const v1::Matrix& matrix, std::span<const Affected> affected) {
  TraitMatch match;
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    if (affected[at] == Affected::kYes) match.values.insert(trait(matrix.platforms(at)));
  }
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    if (affected[at] == Affected::kNotCompared) continue;
    if (match.values.contains(trait(matrix.platforms(at)))) {
      ++match.compared;
    } else if (affected[at] == Affected::kPerhaps) {
      match.others_are_sure = false;
    }
  }
  return match;
}

// The fewest values of one trait that all affected platforms have and no other does. Failing that,
// the narrowest single value that they all have. Empty if there is neither.
std::string TextByTrait(const v1::Matrix& matrix, std::span<const Affected> affected,
                        size_t affected_count, size_t compared) {
  std::optional<TraitMatch> best;
  const auto looseness = [&](const TraitMatch& one) {
    return std::pair(one.compared, one.values.size());
  };
  for (const Trait trait : kTraits) {
    TraitMatch match = TraitMatchOf(trait, matrix, affected);
    if (match.values.contains("") || match.compared == compared ||
        match.values.size() > (match.compared == affected_count ? kMostTraitsNamed : 1))
      continue;
    if (!best || looseness(match) < looseness(*best)) best = std::move(match);
  }
  if (!best) return "";
  const std::string named = JoinWithAnd({best->values.begin(), best->values.end()});
  if (best->compared == affected_count)
    return best->others_are_sure ? named + " only" : "all " + named;
  return absl::StrCat(affected_count, " of ", best->compared, " ", named,
                      best->others_are_sure ? " only" : "");
}

// "5 of 7 arm64 and 4 of 18 x64".
std::string TextByShares(const v1::Matrix& matrix, std::span<const Affected> affected) {
  auto platforms = matrix.platforms();
  v1::Row row;
  for (int at = 0; at < platforms.size(); ++at) {
    platforms[at].mutable_facts()->set_os(SystemName(platforms[at].facts().os()));
    if (affected[at] == Affected::kNotCompared) continue;
    v1::Cell& cell = *row.add_cells();
    cell.set_platform(at);
    cell.set_verdict(affected[at] == Affected::kYes ? v1::VERDICT_SLOWER : v1::VERDICT_SAME);
  }
  const std::string where = WhereVerdictHolds(row, platforms, v1::VERDICT_SLOWER);
  return std::string(absl::StripPrefix(absl::StripPrefix(where, "only "), "on "));
}

}  // namespace

std::string AffectedPlatformsText(const v1::Matrix& matrix, std::span<const Affected> affected) {
  std::vector<std::string> names;
  std::vector<std::string> others;
  for (int at = 0; at < matrix.platforms_size(); ++at) {
    if (affected[at] == Affected::kNotCompared) continue;
    (affected[at] == Affected::kYes ? names : others)
        .push_back(DisplayNameOf(matrix.platforms(at)));
  }
  if (names.empty()) return "";
  if (names.size() == 1) return names.front();
  if (others.empty())
    return names.size() == affected.size() ? "all platforms" : "wherever it was compared";
  const size_t compared = names.size() + others.size();
  const bool all_but_one = others.size() == 1 && compared == affected.size() &&
                           std::ranges::count(affected, Affected::kPerhaps) == 0;
  std::string by_trait = TextByTrait(matrix, affected, names.size(), compared);
  if (!by_trait.empty()) return by_trait;
  if (names.size() <= kMostPlatformsNamed) return JoinWithAnd(std::move(names));
  return all_but_one ? "all but " + others.front() : TextByShares(matrix, affected);
}

std::string SystemAndArchitecture(const v1::Platform& platform) {
  const v1::Facts& facts = platform.facts();
  return std::string(
      absl::StripAsciiWhitespace(absl::StrCat(SystemName(facts.os()), " ", facts.arch())));
}

}  // namespace perflab::analyzer::release
