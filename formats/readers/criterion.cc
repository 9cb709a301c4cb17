// Criterion.rs: the sample.json of one benchmark and run, named by the benchmark.json beside it, or
// the JSON lines of cargo-criterion.
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/core/path_rules.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace criterion {
namespace {

constexpr absl::string_view kCompleteReason = "benchmark-complete";

// Each total is that of a batch of iterations.
void AddBatches(Json name, Json counts, Json totals, const Unit& unit, Collector& out) {
  const std::vector<Json> count_list = counts.Items().ToVector();
  const std::vector<Json> total_list = totals.Items().ToVector();
  if (!counts.is_array()) counts.Reject("a list");
  if (total_list.size() != count_list.size()) {
    totals.Reject("one total for each count of iterations");
    return;
  }
  const Collector::Slot slot =
      out.Measure(totals.location(), out.NewBenchmark(totals.location(), name.String()),
                  MetricForUnit(unit), unit);
  for (size_t at = 0; at < total_list.size(); ++at) {
    const double count = count_list[at].Number();
    if (!std::isfinite(count) || count <= 0) {
      count_list[at].Reject("a positive count of iterations");
      return;
    }
    out.AddSample(total_list[at].location(), slot, total_list[at].Number() / count);
    out.SetLastOperations(slot, count);
  }
}

bool IsSampleFile(const Document& document) {
  const Json root = document.json();
  // In early versions the file was a bare pair of lists.
  return (root.Has("iters") && root.Has("times")) ||
         (root.First().First().is_number() &&
          FileNameOf(document.file().path) == kCriterionSamples);
}

void ReadSampleFile(Document& document, Companions& companions, Collector& out) {
  Document* identity = companions.Find(document, kCriterionIdentity);
  if (identity == nullptr) {
    document.source().Fail(0, "Criterion keeps this benchmark's name in a ", kCriterionIdentity,
                           " beside this file; give the whole folder");
    return;
  }
  companions.Use(*identity);
  identity->source().Fail(identity->json_status());
  const Json root = document.json();
  const std::vector<Json> lists =
      root.is_array() ? root.Items().ToVector() : std::vector{root["iters"], root["times"]};
  AddBatches(identity->json()["full_id"], lists.front(),
             lists.size() == 2 ? lists.back() : root["times"], NormaliseUnit(kNanoseconds), out);
}

bool IsMessage(absl::string_view line) {
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "{");
}

void ReadMessages(Source& source, Collector& out) {
  for (absl::string_view rest = source.text(); !rest.empty() && source.ok();) {
    const absl::string_view line = TakeLine(rest);
    if (!IsMessage(line)) continue;
    const JsonTree tree(source, line);
    source.Fail(tree.status());
    const Json message = tree.root();
    if (message["reason"].String() != kCompleteReason) continue;
    AddBatches(message["id"], message["iteration_count"], message["measured_values"],
               NormaliseUnit(message["unit"].String()), out);
  }
}

bool Recognises(const Document& document) {
  if (IsSampleFile(document)) return true;
  const absl::string_view text = document.text();
  const size_t reason = text.find(absl::StrCat("\"", kCompleteReason, "\""));
  return reason != absl::string_view::npos && IsMessage(text.substr(text.rfind('\n', reason) + 1));
}

void Read(Document& document, Companions& companions, Collector& out) {
  if (IsSampleFile(document)) {
    ReadSampleFile(document, companions, out);
  } else {
    ReadMessages(document.source(), out);
  }
}

}  // namespace
}  // namespace criterion

Reader CriterionReader() {
  return {.format = "criterion",
          .recognises = criterion::Recognises,
          .read = criterion::Read,
          .json_keys = {"iters", "reason"}};
}

}  // namespace perflab::formats
