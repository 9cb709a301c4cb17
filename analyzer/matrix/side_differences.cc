#include "analyzer/matrix/side_differences.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/row_scope.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

using ByLaunch = absl::flat_hash_map<const v1::Launch*, std::string>;

struct Circumstance {
  absl::string_view name;
  std::string (*text)(const v1::Launch&);
};

constexpr auto kCircumstances = std::to_array<Circumstance>({
    {"OS", [](const v1::Launch& one) { return one.facts().os(); }},
    {"OS version", [](const v1::Launch& one) { return one.facts().os_version(); }},
    {"architecture", [](const v1::Launch& one) { return one.facts().arch(); }},
    {"processor", [](const v1::Launch& one) { return one.facts().processor(); }},
    {"core count",
     [](const v1::Launch& one) {
       return one.facts().cores() == 0 ? std::string() : absl::StrCat(one.facts().cores());
     }},
    {"runtime", [](const v1::Launch& one) { return one.runtime(); }},
    {"harness version", [](const v1::Launch& one) { return one.harness(); }},
    {"suite commit",
     [](const v1::Launch& one) { return one.suite_commit().substr(0, model::kShortHashLength); }},
});

// False if either side has none.
template <typename Text>
bool Differ(const BySide<std::set<Text>>& texts) {
  return !texts[kBase].empty() && !texts[kDiff].empty() && texts[kBase] != texts[kDiff];
}

void AddCircumstances(const LaunchSet& launch_set, std::vector<std::string>& found) {
  for (const Circumstance& circumstance : kCircumstances) {
    BySide<std::set<std::string>> texts;
    BySide<std::set<std::string>> meanings;
    for (const size_t side : {kBase, kDiff}) {
      for (const v1::Launch* launch : launch_set.launches[side])
        texts[side].insert(circumstance.text(*launch));
      for (const std::string& text : texts[side])
        meanings[side].insert(circumstance.name == "processor" ? formats::ProcessorModel(text)
                                                               : text);
      texts[side].erase("");
      meanings[side].erase("");
    }
    if (!Differ(meanings)) continue;
    found.push_back(
        text::Printable(absl::StrCat(circumstance.name, " ", absl::StrJoin(texts[kBase], " and "),
                                     " against ", absl::StrJoin(texts[kDiff], " and "))));
  }
}

void AddDefinitions(const LaunchSet& launch_set, const std::map<uint32_t, v1::Subject>& subjects,
                    std::vector<std::string>& found) {
  absl::flat_hash_map<uint32_t, BySide<std::set<absl::string_view>>> definitions;
  for (const size_t side : {kBase, kDiff}) {
    for (const v1::Launch* launch : launch_set.launches[side]) {
      for (const v1::Measurement& one : launch->measurements()) {
        if (!one.definition().empty()) definitions[one.subject()][side].insert(one.definition());
      }
    }
  }
  std::set<std::string> changed;
  for (const auto& [subject, sides] : definitions) {
    if (Differ(sides)) changed.insert(subjects.at(subject).benchmark());
  }
  if (changed.empty()) return;
  found.push_back(
      absl::StrCat("the definition of ", text::Quoted(*changed.begin()),
                   changed.size() > 1 ? absl::StrCat(" and ", changed.size() - 1, " more") : ""));
}

ByLaunch IfAnyDiffer(const LaunchSet& launch_set, std::string (*text_of)(const v1::Facts&)) {
  ByLaunch texts;
  std::set<std::string> distinct;
  for (const auto& side : launch_set.launches) {
    for (const v1::Launch* launch : side) {
      texts[launch] = text_of(launch->facts());
      distinct.insert(texts[launch]);
    }
  }
  distinct.erase("");
  return distinct.size() > 1 ? texts : ByLaunch();
}

template <typename TextOf>
bool DifferIn(const BySide<std::span<const Observation>>& values, const TextOf& text_of) {
  BySide<std::set<absl::string_view>> texts;
  for (const size_t side : {kBase, kDiff}) {
    for (const Observation& one : values[side]) {
      if (const std::string& text = text_of(one); !text.empty()) texts[side].insert(text);
    }
  }
  return Differ(texts);
}

bool LaunchesDiffer(const BySide<std::span<const Observation>>& values, const ByLaunch& texts) {
  return !texts.empty() &&
         DifferIn(values, [&](const Observation& one) -> auto& { return texts.at(one.launch); });
}

}  // namespace

std::vector<std::string> DifferenceNotes(const Comparison& comparison) {
  std::vector<std::vector<std::string>> by_platform;
  std::map<std::string, size_t> counts;
  for (const PlatformResults& platform : comparison.platforms) {
    std::vector<std::string>& found = by_platform.emplace_back();
    for (const LaunchSet* launch_set :
         {platform.paired.empty() ? nullptr : &platform.paired.front(), &platform.unpaired}) {
      if (launch_set == nullptr || !launch_set->has_both_sides() || !found.empty()) continue;
      AddCircumstances(*launch_set, found);
      AddDefinitions(*launch_set, comparison.subjects, found);
    }
    for (const std::string& difference : found) ++counts[difference];
  }
  std::vector<std::string> notes;
  const auto add = [&](size_t platform, bool everywhere) {
    std::vector<std::string> said = by_platform[platform];
    std::erase_if(said, [&](const std::string& one) {
      return (counts[one] == by_platform.size()) != everywhere;
    });
    if (said.empty()) return;
    notes.push_back(absl::StrCat(
        "The sides differ",
        everywhere
            ? ""
            : " on " + text::Printable(DisplayNameOf(comparison.platforms[platform].platform)),
        ": ", absl::StrJoin(said, "; "), "."));
  };
  if (!by_platform.empty()) add(0, /*everywhere=*/true);
  for (size_t platform = 0; platform < by_platform.size(); ++platform)
    add(platform, /*everywhere=*/false);
  return notes;
}

v1::Origin OriginOf(const PlatformResults& platform, size_t side) {
  std::set<std::string> runtimes;
  std::set<std::string> revisions;
  const auto add = [&](const LaunchSet& launch_set) {
    for (const v1::Launch* launch : launch_set.launches[side]) {
      // A third arm's failed launch may be among a side's.
      if (!launch->failure().empty()) continue;
      if (!launch->runtime().empty()) runtimes.insert(launch->runtime());
      if (!launch->revision().empty()) revisions.insert(launch->revision());
    }
  };
  std::ranges::for_each(platform.paired, add);
  add(platform.unpaired);
  v1::Origin origin;
  origin.mutable_runtimes()->Assign(runtimes.begin(), runtimes.end());
  origin.mutable_revisions()->Assign(revisions.begin(), revisions.end());
  return origin;
}

SideMismatchFinder::SideMismatchFinder(const LaunchSet& launch_set) {
  // One job has one machine, and arms of two architectures only if they were asked for.
  if (launch_set.job) return;
  processors_ = IfAnyDiffer(launch_set, [](const v1::Facts& facts) {
    return formats::ProcessorModel(facts.processor());
  });
  architectures_ = IfAnyDiffer(launch_set, [](const v1::Facts& facts) { return facts.arch(); });
}

std::optional<std::string> SideMismatchFinder::Of(std::span<const Observation> base,
                                                  std::span<const Observation> diff) const {
  if (LaunchesDiffer({base, diff}, architectures_))
    return "the sides ran on different architectures; measure both on one machine";
  if (LaunchesDiffer({base, diff}, processors_))
    return "the sides ran on different processors; measure both on one machine";
  if (DifferIn({base, diff},
               [](const Observation& one) -> auto& { return one.measurement->definition(); }))
    return "the benchmark's definition changed; measure both sides with one version of it";
  return std::nullopt;
}

}  // namespace perflab::analyzer
