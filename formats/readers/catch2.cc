// Catch2's XML reporter, version 2 or 3. It states a mean and a deviation, but no samples.
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/text/escape.h"
#include "formats/readers/catch2.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/xml.h"

namespace perflab::formats {
namespace catch2 {
namespace {

// Where the root element starts. The program may have printed something before it.
std::optional<Location> FindRoot(absl::string_view text) {
  const absl::string_view start = text.substr(0, size_t{64} << 10U);
  for (const absl::string_view tag : {"<Catch2TestRun", "<Catch name="}) {
    if (const size_t at = start.find(tag); at != absl::string_view::npos) return at;
  }
  return std::nullopt;
}

// "test case/section/benchmark", without the last part for an element that has no name.
std::string QualifiedName(const std::vector<XmlElement>& elements, const XmlElement& element) {
  std::string name(element.Attribute("name"));
  for (std::optional<size_t> at = element.parent; at; at = elements[*at].parent) {
    const XmlElement& holder = elements[*at];
    if (holder.name != "Section" && holder.name != "TestCase") continue;
    name = absl::StrCat(holder.Attribute("name"), name.empty() ? "" : "/", name);
  }
  return name;
}

std::optional<double> NumberIn(const XmlElement& element, absl::string_view key, Source& source) {
  const absl::string_view written = element.Attribute(key);
  const std::optional<double> number = ParseNumber(TrimSpaces(written));
  if (!number && (key == "value" || !written.empty())) {
    source.Fail(element.location, "the ", key, " of <", element.name,
                "> should be a number, but is ", text::Quoted(written));
  }
  return number;
}

void ReadBenchmark(const std::vector<XmlElement>& elements, size_t position, Collector::Slot time,
                   Source& source, Collector& out) {
  Summary summary;
  for (size_t at = position + 1; at < elements.size() && elements[at].parent >= position; ++at) {
    const XmlElement& child = elements[at];
    if (child.parent != position) continue;
    if (child.name == "failed") out.SetOutcome(time, Outcome::kFailed, child.Attribute("message"));
    if (child.name == "standardDeviation") summary.stddev = NumberIn(child, "value", source);
    if (child.name != "mean") continue;
    summary.mean = NumberIn(child, "value", source);
    const std::optional<double> low = NumberIn(child, "lowerBound", source);
    const std::optional<double> high = NumberIn(child, "upperBound", source);
    if (low && high) summary.error = (*high - *low) / 2;
  }
  if (!summary.mean) return;
  summary.centre = *summary.mean;
  out.SetSummary(elements[position].location, time, summary);
  out.SetLastOperations(time, ParseNumber(elements[position].Attribute("iterations")).value_or(0));
}

// Why the assertion or exception at `position` failed its test case. Empty for anything else.
std::string FailureAt(const std::vector<XmlElement>& elements, size_t position) {
  const XmlElement& element = elements[position];
  if (element.name == "Expression" && element.Attribute("success") == "false") {
    // The first child has the expression as it was written.
    const bool has_child =
        position + 1 < elements.size() && elements[position + 1].parent == position;
    return absl::StrCat(element.Attribute("type"), "(",
                        has_child ? absl::StripAsciiWhitespace(elements[position + 1].text) : "",
                        ") failed");
  }
  if (element.name != "Failure" && element.name != "Exception" &&
      element.name != "FatalErrorCondition")
    return "";
  const absl::string_view message = absl::StripAsciiWhitespace(element.text);
  return message.empty() ? element.name : std::string(message);
}

// A test case or section that skips, or fails outside a benchmark, is a result of its own, since
// the benchmarks that it never reached are not named.
void ReadTestCase(const std::vector<XmlElement>& elements, size_t position, Collector& out) {
  size_t end = position + 1;
  bool failed = false;  // Not if failures are expected of it.
  for (; end < elements.size() && elements[end].parent >= position; ++end)
    failed |=
        elements[end].name == "OverallResult" && elements[end].Attribute("success") == "false";
  const bool is_benchmark = HasCatch2BenchmarkTag(elements[position].Attribute("tags"));
  for (size_t at = position + 1; at < end; ++at) {
    const XmlElement& element = elements[at];
    const bool skips = element.name == "Skip" && is_benchmark;
    // A benchmark's exception is told twice.
    const std::string failure =
        failed && elements[at - 1].name != "failed" ? FailureAt(elements, at) : "";
    if (!skips && failure.empty()) continue;
    const size_t benchmark =
        out.FindOrAddBenchmark(element.location, QualifiedName(elements, element));
    out.SetOutcome(element.location, benchmark, skips ? Outcome::kSkipped : Outcome::kFailed,
                   skips ? absl::StripAsciiWhitespace(element.text) : failure);
  }
}

bool Recognises(const Document& document) {
  return document.json().missing() && FindRoot(document.text());
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  const std::vector<XmlElement> elements = ParseXml(source, FindRoot(source.text()).value_or(0));
  if (!source.ok()) return;
  absl::flat_hash_map<absl::string_view, int> uses;
  for (const XmlElement& element : elements) {
    if (element.name == "BenchmarkResults") ++uses[element.Attribute("name")];
  }
  out.facts().harness = Versioned("Catch2", elements.front().Attribute("catch2-version"));
  const bool partial = absl::StrContains(elements.front().Attribute("filters"), kCatch2PartialRun);
  for (size_t at = 0; at < elements.size() && source.ok(); ++at) {
    const XmlElement& element = elements[at];
    if (element.name != "BenchmarkResults") continue;
    const absl::string_view name = element.Attribute("name");
    const size_t benchmark = out.NewBenchmark(
        element.location,
        partial || uses[name] > 1 ? QualifiedName(elements, element) : std::string(name));
    ReadBenchmark(elements, at, out.MeasureTime(element.location, benchmark), source, out);
  }
  for (size_t at = 0; at < elements.size() && source.ok(); ++at) {
    if (elements[at].name == "TestCase") ReadTestCase(elements, at, out);
  }
}

}  // namespace
}  // namespace catch2

bool HasCatch2BenchmarkTag(absl::string_view tags) {
  const std::string lower = absl::AsciiStrToLower(tags);
  return absl::StrContains(lower, "bench") || absl::StrContains(lower, "perf");
}

Reader Catch2Reader() {
  return {.format = "catch2", .recognises = catch2::Recognises, .read = catch2::Read};
}

}  // namespace perflab::formats
