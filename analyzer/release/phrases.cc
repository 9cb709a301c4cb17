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
#include "analyzer/release/grouping.h"
#include "analyzer/release/affected_platforms.h"
#include "analyzer/report/cell_text.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"
#include "common/text/escape.h"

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
std::string WhereOneWay(const Report& report, Entries entries, v1::Verdict way) {
  std::vector<Showing> showings(report.matrix->platforms_size(), Showing::kNotCompared);
  std::vector<int> votes(showings.size());
  for (const Entry& entry : entries) {
    for (const Shift& shift : entry.shifts) {
      const uint32_t at = shift.cell->platform();
      const bool shows =
          entry.section == Section::kNoisy ? IsUnsure(*shift.cell) : shift.way == way;
      const Showing otherwise = shift.cell->inconclusive() ? Showing::kPerhaps : Showing::kNo;
      showings[at] = std::max(showings[at], shows ? Showing::kYes : otherwise);
      votes[at] += shows ? 1 : -1;
    }
  }
  std::vector<Showing> mostly = showings;
  for (size_t at = 0; at < mostly.size(); ++at) {
    if (mostly[at] == Showing::kYes && votes[at] < 0) mostly[at] = Showing::kPerhaps;
  }
  const bool anywhere = std::ranges::count(mostly, Showing::kYes) > 0;
  return Clipped(Where(*report.matrix, anywhere ? mostly : showings), kLongestPhrase);
}

// A name, or a pattern that stands for several.
struct Item {
  std::string text;
  size_t names = 1;
};

std::string ListOf(std::span<const Item> items, size_t names) {
  std::string list;
  for (const Item& item : items) {
    if (!list.empty() && list.size() + item.text.size() > kLongestList) break;
    absl::StrAppend(&list, list.empty() ? "" : ", ", ElideMiddle(item.text, kLongestList));
    names -= item.names;
  }
  return names == 0 ? list : absl::StrCat(list, " and ", names, " more");
}

// What all their names start with, up to a separator.
std::string StemOf(std::span<const v1::Subject* const> subjects) {
  absl::string_view stem = subjects.front()->benchmark();
  for (const v1::Subject* subject : subjects)
    stem = stem.substr(0, std::ranges::mismatch(stem, subject->benchmark()).in1 - stem.begin());
  return std::string(stem.substr(0, stem.find_last_of("./:_-([< ") + 1));
}

std::vector<Item> ByFamily(Entries entries) {
  std::vector<std::vector<const v1::Subject*>> families;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const Entry& entry : entries) {
    const v1::Subject& subject = entry.row->subject();
    const auto [place, is_new] =
        places.emplace(std::pair(subject.metric(), FamilyOf(subject.benchmark())), families.size());
    if (is_new) families.emplace_back();
    families[place->second].push_back(&subject);
  }
  std::vector<Item> items;
  for (const std::vector<const v1::Subject*>& family : families) {
    v1::Subject pattern = *family.front();
    pattern.set_benchmark(StemOf(family) + "*");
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
                      Clipped(project, kLongestPhrase), ": ", report.sides[kDiff].name, " against ",
                      report.sides[kBase].name);
}

std::string HeadingOf(Section section) {
  constexpr std::array kHeadings = {"Losses", "Mixed results", "On one platform only",
                                    "Improvements", "Noisy or inconclusive"};
  return kHeadings.at(static_cast<size_t>(section));
}

std::string Listed(std::span<const std::string> names) {
  std::vector<Item> items;
  items.reserve(names.size());
  for (const std::string& name : names) items.push_back({name});
  return ListOf(items, names.size());
}

std::string NamesOf(Entries entries) {
  std::vector<Item> items;
  items.reserve(entries.size());
  size_t length = 0;
  for (const Entry& entry : entries) {
    items.push_back({analyzer::TitleOf(entry.row->subject())});
    length += items.back().text.size();
  }
  return ListOf(length < kLongestList ? items : ByFamily(entries), entries.size());
}

std::string WayText(Entries entries, v1::Verdict way) {
  std::set<std::string> words;
  for (const Entry& entry : entries) {
    if (entry.Count(way) > 0) words.insert(results::VerdictTextFor(entry.row->subject(), way));
  }
  // Speeds come before sizes.
  return way == v1::VERDICT_SLOWER ? absl::StrJoin(words.rbegin(), words.rend(), " or ")
                                   : absl::StrJoin(words, " or ");
}

output::Text ResultOf(const Report& report, Entries entries) {
  const Entry& first = entries.front();
  const std::string compared =
      CountText(entries, [](const Entry& one) { return one.shifts.size(); });
  const auto on = [&](const std::string& count) {
    return report.has_one_platform() ? "" : absl::StrCat(" on ", count, " of ", compared);
  };
  const auto is_unsure = [](const Shift& shift) { return IsUnsure(*shift.cell); };
  const auto unsure = [&](const Entry& one) {
    return std::ranges::count_if(one.shifts, is_unsure);
  };
  if (first.section == Section::kNoisy) {
    const v1::Cell& cell = *std::ranges::find_if(first.shifts, is_unsure)->cell;
    return {ResultText(first.row->subject(), cell).text + on(CountText(entries, unsure))};
  }
  const v1::Verdict way = first.way();
  output::Text result{results::Capitalised(WayText(entries, way)) +
                          on(CountText(entries, [&](const Entry& one) { return one.Count(way); })),
                      way == v1::VERDICT_SLOWER ? output::Tone::kBad : output::Tone::kGood};
  if (GoesBothWays(entries)) {
    absl::StrAppend(&result.text, ", ", WayText(entries, v1::VERDICT_FASTER), " on ",
                    CountText(entries, &Entry::better));
    if (first.section == Section::kMixed) result.tone = output::Tone::kNeutral;
  }
  if (unsure(first) > first.Count(way))
    absl::StrAppend(&result.text, ", unsure on ", CountText(entries, unsure));
  return result;
}

std::string ChangeText(Entries entries, v1::Verdict way) {
  const Entry& first = entries.front();
  const v1::Subject& subject = first.row->subject();
  const auto shift = std::ranges::find(first.shifts, way, &Shift::way);
  if (shift == first.shifts.end()) return "";
  if (!shift->cell->has_ratio()) {
    return Clipped(absl::StrCat(output::QuantityText(shift->cell->base(), subject.unit()), " to ",
                                output::QuantityText(shift->cell->diff(), subject.unit())),
                   kLongestPhrase);
  }
  const double amount = TypicalAmount(entries, way);
  const double percent =
      100 * std::expm1(subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER ? amount : -amount);
  if (percent >= 1e6) return absl::StrFormat("%+.2g%%", percent);
  return absl::StrFormat("%+.*f%%", std::abs(percent) < 9.95 ? 1 : 0, percent);
}

std::string RangeText(Entries entries, v1::Verdict way) {
  std::vector<double> ratios;
  for (const Entry& entry : entries) {
    for (const Shift& shift : entry.shifts) {
      if (shift.way == way && shift.cell->has_ratio()) ratios.push_back(shift.cell->ratio());
    }
  }
  if (ratios.empty()) return "";
  const std::string low = output::RatioText(std::ranges::min(ratios));
  const std::string high = output::RatioText(std::ranges::max(ratios));
  return low == high ? low : absl::StrCat(low, "-", high);
}

std::string WhereText(const Report& report, Entries entries) {
  if (report.has_one_platform()) return "";
  std::string where = WhereOneWay(report, entries, entries.front().way());
  if (entries.front().section == Section::kNoisy || !GoesBothWays(entries)) return where;
  return absl::StrCat(where, "; ", WayText(entries, v1::VERDICT_FASTER), " on ",
                      absl::StripSuffix(WhereOneWay(report, entries, v1::VERDICT_FASTER), " only"));
}

std::string WhereText(const Report& report, const Gap& gap) {
  if (report.matrix->platforms_size() == 1) return "";
  std::vector<Showing> showings(report.matrix->platforms_size(), Showing::kNo);
  for (const v1::Cell* cell : gap.cells) showings[cell->platform()] = Showing::kYes;
  return Clipped(Where(*report.matrix, showings), kLongestPhrase);
}

std::string PlatformText(const Report& report, uint32_t platform) {
  return ElideMiddle(DisplayNameOf(report.matrix->platforms(static_cast<int>(platform))), kLongestPhrase);
}

output::Text AlertText(const LinkedAlert& linked) {
  return LinkedText(absl::StrCat(linked.alert.id(), ", ",
                                 Clipped(results::StateText(linked.alert), kLongestPhrase)),
                    linked.link);
}

output::Text IssueText(const LinkedAlert& linked) {
  const v1::Filing& filing = linked.alert.filing();
  if (filing.url().empty() || filing.deleted()) return {};
  return LinkedText(Clipped(filing.url().substr(filing.url().rfind('/') + 1), kLongestPhrase),
                    filing.url());
}

output::Text CulpritText(const LinkedAlert& linked) {
  const v1::Alert& alert = linked.alert;
  if (alert.culprit().empty())
    return {Clipped("suspected: " + results::RangeText(alert.finding().range()), kLongestPhrase)};
  return LinkedText(
      Clipped(absl::StrCat(results::ShortId(alert.culprit()),
                           linked.culprit_subject.empty() ? "" : " ", linked.culprit_subject),
              kLongestPhrase),
      linked.culprit_link);
}

std::string Clipped(const std::string& text, size_t longest) {
  if (text.size() <= longest) return text;
  size_t end = longest - 3;
  while (end > 0 && text::ContinuesCharacter(text[end])) --end;
  return text.substr(0, end) + "...";
}

}  // namespace perflab::analyzer::release
