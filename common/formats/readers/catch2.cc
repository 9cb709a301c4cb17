// Catch2's XML reporter, version 2 or 3. It states a mean and a deviation, but no samples.
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/formats/reader.h"
#include "common/formats/readers/catch2.h"
#include "common/formats/syntax/numbers.h"
#include "common/formats/syntax/xml.h"
#include "common/text/escape.h"

namespace perflab::formats {
namespace catch2 {
namespace {

// Where the root element starts. The program may have printed something before it.
std::optional<Place> FindRoot(absl::string_view text) {
  const absl::string_view start = text.substr(0, size_t{64} << 10U);
  for (const absl::string_view tag : {"<Catch2TestRun", "<Catch name="}) {
    if (const size_t at = start.find(tag); at != absl::string_view::npos) return at;
  }
  return std::nullopt;
}

// "test case/section/benchmark".
std::string QualifiedName(const std::vector<XmlElement>& elements, const XmlElement& benchmark) {
  std::string name(benchmark.Attribute("name"));
  for (std::optional<size_t> at = benchmark.parent; at; at = elements[*at].parent) {
    const XmlElement& holder = elements[*at];
    if (holder.name != "Section" && holder.name != "TestCase") continue;
    name = absl::StrCat(holder.Attribute("name"), "/", name);
  }
  return name;
}

std::optional<double> NumberIn(const XmlElement& element, absl::string_view key, Source& source) {
  const absl::string_view written = element.Attribute(key);
  const std::optional<double> number = ParseNumber(TrimSpaces(written));
  if (!number && (key == "value" || !written.empty())) {
    source.Fail(element.place, "the ", key, " of <", element.name, "> should be a number, but is ",
                text::Quoted(written));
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
  out.SetSummary(elements[position].place, time, summary);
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
  const bool partial = absl::StrContains(elements.front().Attribute("filters"), kCatch2PartialRun);
  for (size_t at = 0; at < elements.size() && source.ok(); ++at) {
    const XmlElement& element = elements[at];
    if (element.name != "BenchmarkResults") continue;
    const absl::string_view name = element.Attribute("name");
    const size_t benchmark =
        out.NewBenchmark(element.place, partial || uses[name] > 1 ? QualifiedName(elements, element)
                                                                  : std::string(name));
    ReadBenchmark(elements, at,
                  out.Measure(element.place, benchmark, kTime, NormaliseUnit(kNanoseconds)), source,
                  out);
  }
}

}  // namespace
}  // namespace catch2

Reader Catch2Reader() { return {"catch2", false, catch2::Recognises, catch2::Read}; }

}  // namespace perflab::formats
