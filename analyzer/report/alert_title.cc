#include "analyzer/report/alert_title.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "analyzer/alerts/alert_scope.h"
#include "analyzer/alerts/change_scan.h"
#include "common/output/quantity.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

// The system and the architecture that all the platforms share, or else their number.
std::string TitleWhere(const AlertContext& context) {
  const std::set<std::string> systems = context.DistinctOverPlatforms(
      [](const v1::Platform& platform) { return SystemName(platform.facts().os()); });
  const std::set<std::string> archs = context.DistinctOverPlatforms(
      [](const v1::Platform& platform) { return platform.facts().arch(); });
  std::vector<std::string> where;
  for (const std::set<std::string>* names : {&systems, &archs}) {
    if (names->size() == 1) where.push_back(*names->begin());
  }
  if (where.empty()) where.push_back(output::CountText(context.platforms.size(), "platform"));
  return absl::StrJoin(where, "/");
}

// The date of the revision that showed the change, or else the end of the range.
std::string TitleWhen(const AlertContext& context) {
  const auto& timeline = context.results.timeline();
  const auto last = timeline.PositionOf(MeasuredRange(timeline, context.finding()).last());
  if (!last || !timeline.revisions[*last].has_date())
    return "at " + model::ShortId(context.range().last());
  return absl::FormatTime("on %E4Y-%m-%d %H:%M:%S",
                          protocol::FromProto(timeline.revisions[*last].date()),
                          absl::UTCTimeZone());
}

}  // namespace

std::string AlertTitle(const AlertContext& context) {
  const std::string noun = (context.finding().creep() ? "Creeping " : "") + context.KindText();
  const std::string title = absl::StrCat("[Perf] ", TitleWhere(context), ": ",
                                         output::CountText(context.largest_movements.size(), noun),
                                         " ", TitleWhen(context));
  // A space of no width keeps a code host from taking a name for a mention.
  return absl::StrReplaceAll(text::Printable(title), {{"@", "@\u200b"}});
}

}  // namespace perflab::analyzer
