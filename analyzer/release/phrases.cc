#include "analyzer/release/phrases.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/release/affected_platforms.h"
#include "analyzer/release/grouping.h"
#include "analyzer/report/benchmark_names.h"
#include "analyzer/report/cell_text.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"

namespace perflab::analyzer::release {
namespace {

constexpr size_t kLongestList = 64;
constexpr size_t kLeastInPattern = 3;
constexpr size_t kLongestPhrase = 60;
constexpr size_t kLongestLink = 300;

// "4", or "3-5" if the entries differ.
template <typename CountOf>
std::string CountText(Entries entries, CountOf count_of) {
  const auto [least, most] = std::ranges::minmax(entries | std::views::transform(count_of));
  return least == most ? absl::StrCat(most) : absl::StrCat(least, "-", most);
}

bool GoesBothWays(Entries entries) {
  const auto better =
      std::ranges::count_if(entries, [](const Entry& one) { return one.better > 0; });
  return entries.front().worse > 0 && 2 * better >= std::ssize(entries);
}

// Where at least half of them went this way, so that a stray cell does not blur what a large group
// has in common. If that is nowhere, where any did.
std::string WhereTextForVerdict(const Report& report, Entries entries, v1::Verdict verdict) {
  std::vector<Affected> affected(report.matrix->platforms_size(), Affected::kNotCompared);
  std::vector<int> votes(affected.size());
  for (const Entry& entry : entries) {
    for (const PlatformChange& change : entry.changes) {
      const uint32_t at = change.cell->platform();
      const bool is_affected =
          entry.section == Section::kNoisy ? IsUnsure(*change.cell) : change.verdict == verdict;
      const Affected otherwise = change.cell->inconclusive() ? Affected::kPerhaps : Affected::kNo;
      affected[at] = std::max(affected[at], is_affected ? Affected::kYes : otherwise);
      votes[at] += is_affected ? 1 : -1;
    }
  }
  std::vector<Affected> mostly = affected;
  for (size_t at = 0; at < mostly.size(); ++at) {
    if (mostly[at] == Affected::kYes && votes[at] < 0) mostly[at] = Affected::kPerhaps;
  }
  const bool anywhere = std::ranges::count(mostly, Affected::kYes) > 0;
  return ElideEnd(AffectedPlatformsText(*report.matrix, anywhere ? mostly : affected),
                  kLongestPhrase);
}

// A name, or a pattern that stands for several.
struct ListItem {
  std::string text;
  size_t names = 1;
};

std::string ItemListText(std::span<const ListItem> items, size_t names) {
  std::string list;
  for (const ListItem& item : items) {
    if (!list.empty() && list.size() + item.text.size() > kLongestList) break;
    absl::StrAppend(&list, list.empty() ? "" : ", ", ElideMiddle(item.text, kLongestList));
    names -= item.names;
  }
  return names == 0 ? list : absl::StrCat(list, " and ", names, " more");
}

// What all their names start with, up to a separator.
std::string CommonPrefixOf(std::span<const v1::Subject* const> subjects) {
  absl::string_view prefix = subjects.front()->benchmark();
  for (const v1::Subject* subject : subjects)
    prefix =
        prefix.substr(0, std::ranges::mismatch(prefix, subject->benchmark()).in1 - prefix.begin());
  return std::string(prefix.substr(0, prefix.find_last_of("./:_-([< ") + 1));
}

std::vector<ListItem> ItemsByFamily(Entries entries) {
  std::vector<std::vector<const v1::Subject*>> families;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const Entry& entry : entries) {
    const v1::Subject& subject = entry.row->subject();
    const auto [place, is_new] =
        places.emplace(std::pair(subject.metric(), FamilyOf(subject.benchmark())), families.size());
    if (is_new) families.emplace_back();
    families[place->second].push_back(&subject);
  }
  std::vector<ListItem> items;
  for (const std::vector<const v1::Subject*>& family : families) {
    v1::Subject pattern = *family.front();
    pattern.set_benchmark(CommonPrefixOf(family) + "*");
    if (family.size() >= kLeastInPattern && pattern.benchmark() != "*") {
      items.push_back(
          {absl::StrCat(analyzer::TitleOf(pattern), " (", family.size(), ")"), family.size()});
      continue;
    }
    for (const v1::Subject* subject : family) items.push_back({analyzer::TitleOf(*subject)});
  }
  return items;
}

output::Text LinkedText(std::string text, const std::string& link) {
  return {.text = std::move(text), .link = link.size() <= kLongestLink ? link : ""};
}

}  // namespace

std::string TitleOf(const Report& report) {
  const std::string& project = report.matrix->project();
  return absl::StrCat("Release report", project.empty() ? "" : " of ",
                      ElideEnd(project, kLongestPhrase), ": ", report.sides[kDiff].name,
                      " against ", report.sides[kBase].name);
}

std::string HeadingOf(Section section) {
  constexpr std::array kHeadings = {"Losses", "Mixed results", "On one platform only",
                                    "Improvements", "Noisy or inconclusive"};
  return kHeadings.at(static_cast<size_t>(section));
}

std::string NameListText(std::span<const std::string> names) {
  std::vector<ListItem> items;
  items.reserve(names.size());
  for (const std::string& name : names) items.push_back({name});
  return ItemListText(items, names.size());
}

std::string BenchmarkListText(Entries entries) {
  std::vector<ListItem> items;
  items.reserve(entries.size());
  size_t length = 0;
  for (const Entry& entry : entries) {
    items.push_back({analyzer::TitleOf(entry.row->subject())});
    length += items.back().text.size();
  }
  return ItemListText(length < kLongestList ? items : ItemsByFamily(entries), entries.size());
}

std::string VerdictText(Entries entries, v1::Verdict verdict) {
  std::set<std::string> words;
  for (const Entry& entry : entries) {
    if (entry.Count(verdict) > 0)
      words.insert(model::VerdictTextFor(entry.row->subject(), verdict));
  }
  // Speeds come before sizes.
  return verdict == v1::VERDICT_SLOWER ? absl::StrJoin(words.rbegin(), words.rend(), " or ")
                                       : absl::StrJoin(words, " or ");
}

output::Text ResultSummary(const Report& report, Entries entries) {
  const Entry& first = entries.front();
  const std::string compared =
      CountText(entries, [](const Entry& one) { return one.changes.size(); });
  const auto on = [&](const std::string& count) {
    return report.has_one_platform() ? "" : absl::StrCat(" on ", count, " of ", compared);
  };
  const auto is_unsure = [](const PlatformChange& change) { return IsUnsure(*change.cell); };
  const auto unsure = [&](const Entry& one) {
    return std::ranges::count_if(one.changes, is_unsure);
  };
  if (first.section == Section::kNoisy) {
    const v1::Cell& cell = *std::ranges::find_if(first.changes, is_unsure)->cell;
    return {ResultText(first.row->subject(), cell).text + on(CountText(entries, unsure))};
  }
  const v1::Verdict verdict = first.verdict();
  output::Text result{
      model::Capitalised(VerdictText(entries, verdict)) +
          on(CountText(entries, [&](const Entry& one) { return one.Count(verdict); })),
      verdict == v1::VERDICT_SLOWER ? output::Tone::kBad : output::Tone::kGood};
  if (GoesBothWays(entries)) {
    absl::StrAppend(&result.text, ", ", VerdictText(entries, v1::VERDICT_FASTER), " on ",
                    CountText(entries, &Entry::better));
    if (first.section == Section::kMixed) result.tone = output::Tone::kNeutral;
  }
  if (unsure(first) > first.Count(verdict))
    absl::StrAppend(&result.text, ", unsure on ", CountText(entries, unsure));
  return result;
}

std::string ChangeText(Entries entries, v1::Verdict verdict) {
  const Entry& first = entries.front();
  const v1::Subject& subject = first.row->subject();
  const auto change = std::ranges::find(first.changes, verdict, &PlatformChange::verdict);
  if (change == first.changes.end()) return "";
  if (!change->cell->has_ratio()) {
    return ElideEnd(absl::StrCat(output::QuantityText(change->cell->base(), subject.unit()), " to ",
                                 output::QuantityText(change->cell->diff(), subject.unit())),
                    kLongestPhrase);
  }
  const double log_ratio = MedianLogRatio(entries, verdict);
  const double percent =
      100 *
      std::expm1(subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER ? log_ratio : -log_ratio);
  if (percent >= 1e6) return absl::StrFormat("%+.2g%%", percent);
  return absl::StrFormat("%+.*f%%", std::abs(percent) < 9.95 ? 1 : 0, percent);
}

std::string RangeText(Entries entries, v1::Verdict verdict) {
  std::vector<double> ratios;
  for (const Entry& entry : entries) {
    for (const PlatformChange& change : entry.changes) {
      if (change.verdict == verdict && change.cell->has_ratio())
        ratios.push_back(change.cell->ratio());
    }
  }
  if (ratios.empty()) return "";
  const std::string low = output::RatioText(std::ranges::min(ratios));
  const std::string high = output::RatioText(std::ranges::max(ratios));
  return low == high ? low : absl::StrCat(low, "-", high);
}

std::string WhereText(const Report& report, Entries entries) {
  if (report.has_one_platform()) return "";
  std::string where = WhereTextForVerdict(report, entries, entries.front().verdict());
  if (entries.front().section == Section::kNoisy || !GoesBothWays(entries)) return where;
  return absl::StrCat(
      where, "; ", VerdictText(entries, v1::VERDICT_FASTER), " on ",
      absl::StripSuffix(WhereTextForVerdict(report, entries, v1::VERDICT_FASTER), " only"));
}

std::string WhereText(const Report& report, const UncomparedCells& uncompared_cells) {
  if (report.matrix->platforms_size() == 1) return "";
  std::vector<Affected> affected(report.matrix->platforms_size(), Affected::kNo);
  for (const v1::Cell* cell : uncompared_cells.cells) affected[cell->platform()] = Affected::kYes;
  return ElideEnd(AffectedPlatformsText(*report.matrix, affected), kLongestPhrase);
}

std::string PlatformText(const Report& report, uint32_t platform) {
  return ElideMiddle(DisplayNameOf(report.matrix->platforms(static_cast<int>(platform))),
                     kLongestPhrase);
}

output::Text AlertText(const LinkedAlert& linked) {
  return LinkedText(absl::StrCat(linked.alert.id(), ", ",
                                 ElideEnd(model::StateText(linked.alert), kLongestPhrase)),
                    linked.link);
}

output::Text IssueText(const LinkedAlert& linked) {
  const v1::Filing& filing = linked.alert.filing();
  if (filing.url().empty() || filing.deleted()) return {};
  return LinkedText(ElideEnd(filing.url().substr(filing.url().rfind('/') + 1), kLongestPhrase),
                    filing.url());
}

output::Text CulpritText(const LinkedAlert& linked) {
  const v1::Alert& alert = linked.alert;
  if (alert.culprit().empty())
    return {ElideEnd("suspected: " + model::RangeText(alert.finding().range()), kLongestPhrase)};
  return LinkedText(
      ElideEnd(absl::StrCat(model::ShortId(alert.culprit()),
                            linked.culprit_subject.empty() ? "" : " ", linked.culprit_subject),
               kLongestPhrase),
      linked.culprit_link);
}

std::string ElideEnd(const std::string& text, size_t longest) {
  if (text.size() <= longest) return text;
  size_t end = longest - 3;
  while (end > 0 && text::ContinuesCharacter(text[end])) --end;
  return text.substr(0, end) + "...";
}

}  // namespace perflab::analyzer::release
