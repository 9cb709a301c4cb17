#include "formats/files/redundant_results.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "common/text/escape.h"
#include "formats/core/path_rules.h"
#include "formats/readers/dotnet_perf_lab.h"
#include "formats/readers/reader.h"
#include "formats/syntax/syntax_limits.h"

namespace perflab::formats {
namespace {

// The longest pause between two files of one run. Criterion writes one every few seconds, while
// others may write one for a class that takes hours.
absl::Duration LongestPause(absl::string_view format) {
  return format == "criterion" ? absl::Minutes(15) : absl::Hours(12);
}

// Some outputs leave out packages, and spell parameters in their own way.
std::string NameAcrossFormats(absl::string_view harness, const ParsedFile& file, std::string name) {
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

void DropRedundantOutputs(std::vector<ParsedFile>& files) {
  // Files are taken in the order of their readers in the list, and logs after other files.
  struct Rank {
    const Reader* reader;
    bool is_log;

    auto operator<=>(const Rank&) const = default;
  };
  std::map<Rank, std::vector<ParsedFile*>> by_rank;
  bool any_secondary = false;
  for (ParsedFile& file : files) {
    const Reader* reader =
        FindReader(file.results.format == kDotNetPerfLab ? "benchmarkdotnet" : file.results.format);
    // Copies among those reports are found by their file names.
    if (reader == nullptr || reader->format == "benchmarkdotnet-csv") continue;
    by_rank[{reader, absl::EndsWith(file.results.path, ".log")}].push_back(&file);
    any_secondary = any_secondary || !reader->main_format.empty();
  }
  if (!any_secondary) return;
  absl::flat_hash_set<std::string> in_earlier_rank;
  for (const auto& [rank, ranked_files] : by_rank) {
    const Reader& reader = *rank.reader;
    std::vector<std::string> names;
    for (ParsedFile* file : ranked_files) {
      const bool may_drop = !reader.main_format.empty() && !file->input->named_by_user;
      std::erase_if(file->results.measurements, [&](const Measurement& one) {
        names.push_back(NameAcrossFormats(reader.harness(), *file, one.benchmark));
        // JMH tells of a failure only on its console.
        const bool is_jmh_failure = one.outcome == Outcome::kFailed && reader.harness() == "jmh";
        return may_drop && !is_jmh_failure && in_earlier_rank.contains(names.back());
      });
    }
    in_earlier_rank.insert(names.begin(), names.end());
  }
  std::erase_if(files, [](const ParsedFile& file) { return file.results.measurements.empty(); });
}

void AddWhatOnlyTheConsoleHas(absl::string_view harness, std::vector<Measurement> console,
                              ParsedFile& file) {
  absl::flat_hash_set<std::string> known;
  for (const Measurement& one : file.results.measurements)
    known.insert(NameAcrossFormats(harness, file, one.benchmark));
  for (Measurement& one : console) {
    if (!known.contains(NameAcrossFormats(harness, file, one.benchmark)))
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
      const bool is_newest_of_benchmark = seen.insert(one.benchmark).second;
      if (!is_newest_of_benchmark || file <= last_fresh) continue;
      ++stale;
      if (stale > kMaxWarningsPerFile) continue;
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
