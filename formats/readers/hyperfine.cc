// hyperfine's --export-json. Every run is a process of its own.
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace hyperfine {
namespace {

bool Recognises(const Document& document) {
  const Json first = document.json()["results"].First();
  return first.Has("command") && (first.Has("times") || first.Has("mean") || first.Has("median"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json results = document.json()["results"];
  absl::flat_hash_map<absl::string_view, int> uses;
  for (const Json result : results.Items()) ++uses[result["command"].String()];

  for (const Json result : results.Items()) {
    // Parameters are usually part of the command, but not under --command-name.
    std::string name(result["command"].String());
    if (uses[result["command"].Text()] > 1) name += ParameterList(result["parameters"]);
    const Collector::Slot time = out.Measure(
        result.location(), out.NewBenchmark(result.location(), name), kTime, NormaliseUnit("s"));
    for (const Json code : result["exit_codes"].Items()) {
      if (code.has_value() && code.Number() == 0) continue;
      out.SetOutcome(
          time, Outcome::kFailed,
          code.has_value() ? absl::StrCat("exit status ", code.Text()) : "ended by a signal");
    }
    size_t run = 0;
    for (const Json seconds : result["times"].Items()) {
      out.AddSample(seconds.location(), time, seconds.Number(), run++);
    }
    out.SetSummary(result.location(), time, StatedSummary(result));
  }
}

}  // namespace
}  // namespace hyperfine

Reader HyperfineReader() {
  return {.format = "hyperfine",
          .recognises = hyperfine::Recognises,
          .read = hyperfine::Read,
          .is_json = true,
          .json_keys = {"results"}};
}

}  // namespace perflab::formats
