#include "formats/files/redundant_results.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "formats/core/path_rules.h"
#include "formats/readers/reader.h"
#include "formats/readers/dotnet_perf_lab.h"
#include "common/text/escape.h"

namespace perflab::formats {
namespace {

// The longest pause between two files of one run. Criterion writes one every few seconds, while
// others may write one for a class that takes hours.
absl::Duration LongestPause(absl::string_view format) {
  return format == "criterion" ? absl::Minutes(15) : absl::Hours(12);
}

// Some outputs leave out packages, and spell parameters in their own way.
std::string NameInEveryOutput(absl::string_view harness, const ParsedFile& file, std::string name) {
  if (harness == "jmh" || harness == "benchmarkdotnet") {
    name = absl::StrCat(MarkdownReportStem(FileNameOf(file.results.path)), ".",
                        name.substr(0, name.find_first_of("(:")));
    if (const size_t method = name.rfind('.'); method > 0)
      name.erase(0, name.rfind('.', method - 1) + 1);
  }
  return absl::StrCat(harness, "\n", name);
}

std::string AgeText(absl::Duration age) {
  if (age >= absl::Hours(48)) return absl::StrCat(age / absl::Hours(24), " days");
  return age >= absl::Hours(2) ? absl::StrCat(age / absl::Hours(1), " hours")
                               : absl::StrCat(age / absl::Minutes(1), " minutes");
}

}  // namespace

void DropPoorerOutputs(std::vector<ParsedFile>& files) {
  // By the reader's place in the list, with logs last.
  std::map<std::pair<const Reader*, bool>, std::vector<ParsedFile*>> by_fullness;
  bool any_poorer = false;
  for (ParsedFile& file : files) {
    const Reader* reader =
        FindReader(file.results.format == kDotNetPerfLab ? "benchmarkdotnet" : file.results.format);
    // The names of its files tell which of those are copies.
    if (reader == nullptr || reader->format == "benchmarkdotnet-csv") continue;
    by_fullness[{reader, absl::EndsWith(file.results.path, ".log")}].push_back(&file);
    any_poorer = any_poorer || !reader->fuller.empty();
  }
  if (!any_poorer) return;
  absl::flat_hash_set<std::string> in_fuller;
  for (const auto& [rank, own] : by_fullness) {
    const Reader& reader = *rank.first;
    std::vector<std::string> names;
    for (ParsedFile* file : own) {
      std::erase_if(file->results.measurements, [&](const Measurement& one) {
        names.push_back(NameInEveryOutput(reader.harness(), *file, one.benchmark));
        // Only a console tells of some failures.
        return !reader.fuller.empty() && !file->input->named_by_user && in_fuller.contains(names.back()) &&
               (one.outcome != Outcome::kFailed || reader.harness() != "jmh");
      });
    }
    in_fuller.insert(names.begin(), names.end());
  }
  std::erase_if(files, [](const ParsedFile& file) { return file.results.measurements.empty(); });
}

void AddWhatOnlyTheConsoleHas(absl::string_view harness, std::vector<Measurement> console,
                              ParsedFile& file) {
  absl::flat_hash_set<std::string> known;
  for (const Measurement& one : file.results.measurements)
    known.insert(NameInEveryOutput(harness, file, one.benchmark));
  for (Measurement& one : console) {
    if (!known.contains(NameInEveryOutput(harness, file, one.benchmark)))
      file.results.measurements.push_back(std::move(one));
  }
}

void WarnOfStaleResults(std::vector<ParsedFile>& files) {
  const auto time_of = [](const ParsedFile* file) { return file->input->file.modified; };
  std::vector<ParsedFile*> newest_first;
  for (ParsedFile& file : files) {
    if (!file.input->named_by_user && time_of(&file) > 0) newest_first.push_back(&file);
  }
  std::ranges::stable_sort(newest_first, std::greater<>(), time_of);
  const auto last_fresh = std::ranges::adjacent_find(
      newest_first, [&](const ParsedFile* newer, const ParsedFile* older) {
        return absl::Seconds(time_of(newer) - time_of(older)) > LongestPause(older->results.format);
      });
  if (last_fresh == newest_first.end()) return;
  // An older file of a benchmark that ran again is one more launch of it.
  absl::flat_hash_set<absl::string_view> seen;
  size_t stale = 0;
  for (auto file = newest_first.begin(); file != newest_first.end(); ++file) {
    for (const Measurement& one : (*file)->results.measurements) {
      if (!seen.insert(one.benchmark).second || file <= last_fresh || ++stale > kMaxWarningsPerFile)
        continue;
      (*file)->warnings.push_back(absl::StrCat(
          text::Printable((*file)->results.path), ": ", text::Quoted(one.benchmark), " is ",
          AgeText(absl::Seconds(time_of(newest_first.front()) - time_of(*file))),
          " older than the newest result here, so it may be left from an earlier run; if so, "
          "delete it"));
    }
  }
  if (stale > kMaxWarningsPerFile)
    files.back().warnings.push_back(
        absl::StrCat(stale - kMaxWarningsPerFile, " more benchmarks are as stale"));
}

}  // namespace perflab::formats
