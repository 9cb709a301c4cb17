#include "analyzer/evidence/summary.h"

#include <cmath>
#include "absl/strings/str_format.h"
#include "analyzer/evidence/profile_diff.h"
#include "common/output/quantity.h"
#include "formats/profiles/function_names.h"
#include "formats/profiles/sampling_profilers.h"
#include "model/instruction_counts.h"

namespace perflab::analyzer {
namespace {

std::string Percent(double share) {
  return absl::StrFormat("%.*f%%", std::abs(share) < 0.1 ? 1 : 0, 100 * std::abs(share));
}

std::string ChangeText(const SeriesResult& series_result) {
  const v1::Subject& subject = series_result.series.subject();
  const bool counts = model::IsInstructionCount(subject);
  if (subject.metric() != formats::kTime && !counts) {
    return absl::StrCat("went from ",
                        output::QuantityText(series_result.series.before(), subject.unit()), " to ",
                        output::QuantityText(series_result.series.after(), subject.unit()), " in ",
                        subject.metric());
  }
  const double growth = series_result.cell.has_ratio() ? 1 / series_result.cell.ratio() - 1 : 0;
  if (!series_result.HasChanged()) {
    return absl::StrFormat("has not %s past the threshold (%s %+.1f%%)",
                           series_result.cell.inconclusive() ? "surely changed" : "changed",
                           subject.metric(), 100 * growth);
  }
  if (growth >= 1) {
    return counts ? absl::StrFormat("runs %.1f times as many instructions", 1 + growth)
                  : absl::StrFormat("takes %.1f times as long", 1 + growth);
  }
  if (counts)
    return absl::StrCat("runs ", Percent(growth), growth > 0 ? " more" : " fewer", " instructions");
  return absl::StrCat("takes ", Percent(growth), growth > 0 ? " longer" : " less time");
}

std::string CauseText(const Diagnosis& diagnosis, const v1::Evidence& evidence) {
  const bool more = diagnosis.sign > 0;
  switch (diagnosis.cause) {
    case v1::Evidence::CAUSE_WORK:
      return absl::StrCat(more ? "more work" : "less work",
                          diagnosis.cost == profiles::kKernelNs ? ", by system calls," : "");
    case v1::Evidence::CAUSE_ALLOCATION:
      return more ? "more allocation" : "less allocation";
    case v1::Evidence::CAUSE_CACHE:
      return more ? "more cache misses" : "fewer cache misses";
    case v1::Evidence::CAUSE_BRANCHES:
      return more ? "more branch misses" : "fewer branch misses";
    case v1::Evidence::CAUSE_WAITING:
      return more ? "more waiting" : "less waiting";
    default:
      const bool recompiled = !evidence.code().empty() && !evidence.code(0).lines().empty();
      return recompiled ? "layout, or other instructions that are no more in number," : "layout";
  }
}

std::string LocationText(const Diagnosis& diagnosis, const v1::Evidence& evidence,
                         const std::string& inlined) {
  if (evidence.functions().empty()) return "";
  const v1::Evidence::Count& top = evidence.functions(0);
  if (diagnosis.sign * (top.diff() - top.base()) <= 0 || top.name() == profiles::kOffProcessor)
    return "";
  std::string text = " in " + profiles::ShortFunctionName(top.name());
  if (!inlined.empty() && !profiles::NameWithoutArguments(top.name())
                               .ends_with(profiles::NameWithoutArguments(inlined)))
    text = absl::StrCat(" in ", profiles::ShortFunctionName(inlined), ", inlined into ",
                        profiles::ShortFunctionName(top.name()));
  if (evidence.line() > 0) absl::StrAppend(&text, ", at ", evidence.file(), ":", evidence.line());
  return text;
}

}  // namespace

std::string SummaryOf(const SeriesResult& series, const Diagnosis& diagnosis,
                      const v1::Evidence& evidence, const std::string& inlined) {
  const bool changed = series.HasChanged();
  std::string summary = absl::StrCat(Clipped(evidence.benchmark()), " ", ChangeText(series));
  if (diagnosis.cause == v1::Evidence::CAUSE_UNSPECIFIED) {
    if (!changed) return summary + ".";
    return summary + (evidence.calls().nodes().empty() ? ", and there is no profile to say why."
                                                       : ", and the profiles do not say why.");
  }
  absl::StrAppend(&summary, changed ? ", most likely from " : ", though it shows ",
                  CauseText(diagnosis, evidence),
                  Clipped(LocationText(diagnosis, evidence, inlined)));
  if (summary.ends_with(',')) summary.pop_back();
  return summary + ".";
}

std::string AccountedShareNote(const Diagnosis& diagnosis, const v1::Evidence& evidence) {
  if (diagnosis.cause == v1::Evidence::CAUSE_LAYOUT) {
    return "What was counted accounts for under 10% of the change in time, which leaves alignment "
           "and the like. {seed} in the build command would average layout out.";
  }
  if (diagnosis.cause == v1::Evidence::CAUSE_ALLOCATION && !evidence.has_accounted())
    return "What was counted accounts for little of any change in time, but page faults are not "
           "counted.";
  if (!evidence.has_accounted()) return "";
  const int percent = 5 * static_cast<int>(std::lround(20 * evidence.accounted()));
  if (diagnosis.cost == profiles::kTimeNs) {
    return absl::StrCat("The functions that moved account for about ", percent,
                        "% of the change in time.");
  }
  if (diagnosis.is_lower_bound && percent < 50) {
    return "How much of the change in time that accounts for is not known: the counts are of a "
           "whole launch, which does not say how many operations it ran.";
  }
  if (!diagnosis.is_lower_bound || percent == 100)
    return absl::StrCat("That accounts for about ", percent, "% of the change in time.");
  return absl::StrCat("That accounts for at least ", percent,
                      "% of the change in time; the counts ",
                      "are of a whole launch, with what the benchmark does not time.");
}

}  // namespace perflab::analyzer
