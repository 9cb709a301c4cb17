#include "analyzer/release/side_labels.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/matrix_tables.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "model/run_queries.h"

namespace perflab::analyzer::release {
namespace {

constexpr size_t kLongestSideFact = 60;
constexpr size_t kMostSideFacts = 3;
constexpr size_t kShortestHash = 7;

// Something that results say of a side, and the platforms whose results say it.
struct SideFact {
  std::string text;
  std::vector<std::string> platforms;
};

// The commonest first.
using SideFacts = std::vector<SideFact>;
using PlatformsByText = std::map<std::string, std::vector<std::string>>;

SideFacts CommonestFirst(const PlatformsByText& by_text) {
  SideFacts facts;
  facts.reserve(by_text.size());
  for (const auto& [text, platforms] : by_text)
    facts.push_back({ElideMiddle(text, kLongestSideFact), platforms});
  std::ranges::stable_sort(facts, std::greater(),
                           [](const SideFact& one) { return one.platforms.size(); });
  return facts;
}

// A harness may cut a hash to any length, or write more after a whole one.
std::string RevisionText(const std::string& revision) {
  constexpr size_t kFullHash = 40;
  const size_t digits = std::min(revision.size(), revision.find_first_not_of("0123456789abcdef"));
  const bool is_hash =
      digits >= kFullHash || (digits == revision.size() && digits >= kShortestHash);
  return is_hash ? "commit " + revision.substr(0, model::kShortHashLength) : "revision " + revision;
}

void JoinHashesOfOneCommit(PlatformsByText& by_text) {
  for (auto shorter = by_text.begin(); shorter != by_text.end();) {
    const auto longer = std::next(shorter);
    if (longer != by_text.end() && shorter->first.starts_with("commit ") &&
        longer->first.starts_with(shorter->first)) {
      std::ranges::copy(shorter->second, std::back_inserter(longer->second));
      by_text.erase(shorter);
    }
    shorter = longer;
  }
}

struct RuntimesAndRevisions {
  SideFacts runtimes;
  SideFacts revisions;
};

RuntimesAndRevisions RuntimesAndRevisionsOf(const v1::Matrix& matrix, size_t side) {
  PlatformsByText runtimes;
  PlatformsByText revisions;
  const v1::Revision& own = (side == kBase ? matrix.base() : matrix.diff()).revision();
  for (const v1::Platform& platform : matrix.platforms()) {
    const v1::Origin& origin = side == kBase ? platform.base_origin() : platform.diff_origin();
    for (const std::string& runtime : origin.runtimes())
      runtimes[runtime].push_back(DisplayNameOf(platform));
    for (const std::string& revision : origin.revisions()) {
      if (revision != own.id())
        revisions[RevisionText(revision)].push_back(DisplayNameOf(platform));
    }
  }
  JoinHashesOfOneCommit(revisions);
  return {CommonestFirst(runtimes), CommonestFirst(revisions)};
}

std::string DisagreementText(absl::string_view about, const SideFacts& facts) {
  if (facts.size() < 2) return "";
  std::vector<std::string> parts;
  for (const SideFact& one : facts) {
    if (parts.size() == kMostSideFacts) {
      parts.push_back(absl::StrCat(facts.size() - kMostSideFacts, " more"));
      break;
    }
    parts.push_back(absl::StrCat(one.text, " on ",
                                 one.platforms.size() == 1
                                     ? ElideMiddle(one.platforms.front(), kLongestSideFact)
                                     : output::CountText(one.platforms.size(), "platform")));
  }
  return absl::StrCat(". Its results disagree on the ", about, ": ", JoinWithAnd(std::move(parts)));
}

// The commonest fact, if the other side's is another.
std::string DistinguishingFact(const SideFacts& own, const SideFacts& other) {
  return own.empty() || other.empty() || own.front().text == other.front().text ? ""
                                                                                : own.front().text;
}

SideLabel SideLabelOf(const v1::Arm& arm, bool of_files, const RuntimesAndRevisions& own,
                      const RuntimesAndRevisions& other) {
  std::vector<std::string> parts;
  for (const SideFacts* facts : {&own.runtimes, &own.revisions}) {
    if (facts->size() == 1) parts.push_back(facts->front().text);
  }
  const std::string typed = ElideMiddle(model::ShortName(arm), kLongestSideFact);
  if (of_files) {
    parts.push_back("the results named " + text::Quoted(typed));
  } else {
    if (arm.revision().tagged()) parts.insert(parts.begin(), RevisionText(arm.revision().id()));
    parts.insert(parts.begin(), ElideMiddle(ArmDescription(arm), 3 * kLongestSideFact));
  }
  SideLabel side{.name = typed,
                 .description = absl::StrCat(absl::StrJoin(parts, ", "),
                                             DisagreementText("runtime", own.runtimes),
                                             DisagreementText("revision", own.revisions))};
  const std::string runtime = DistinguishingFact(own.runtimes, other.runtimes);
  const std::string distinction =
      runtime.empty() ? DistinguishingFact(own.revisions, other.revisions) : runtime;
  if (of_files && !runtime.empty()) {
    side.name = runtime;
  } else if (!distinction.empty()) {
    absl::StrAppend(&side.name, " (", distinction, ")");
  }
  return side;
}

}  // namespace

BySide<SideLabel> SideLabelsOf(const v1::Matrix& matrix) {
  const RuntimesAndRevisions base = RuntimesAndRevisionsOf(matrix, kBase);
  const RuntimesAndRevisions diff = RuntimesAndRevisionsOf(matrix, kDiff);
  const bool of_files = matrix.project().empty();
  return {SideLabelOf(matrix.base(), of_files, base, diff),
          SideLabelOf(matrix.diff(), of_files, diff, base)};
}

}  // namespace perflab::analyzer::release
