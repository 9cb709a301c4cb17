#include "cli/result_files/history_flag.h"

#include <map>

#include "analyzer/statistics/descriptive.h"
#include "cli/command_line/console.h"
#include "formats/files/read.h"
#include "common/system/files.h"

namespace perflab::cli {

absl::StatusOr<formats::History> LoadHistory(const std::string& path) {
  ASSIGN_OR_RETURN(std::string bytes, system::ReadFile(path, formats::kMaxInputBytes));
  ASSIGN_OR_RETURN(formats::History history, formats::ReadHistory(path, std::move(bytes)));
  for (const std::string& warning : history.warnings) Warn(warning);
  return history;
}

Medians::Medians(const formats::History::Series& series) {
  std::vector<double> same;
  for (size_t at = 0; at < series.values.size(); ++at) {
    same.push_back(series.values[at].value);
    const uint32_t revision = series.values[at].revision;
    if (at + 1 < series.values.size() && series.values[at + 1].revision == revision) continue;
    revisions.push_back(revision);
    values.push_back(statistics::Median(same));
    same.clear();
  }
}

absl::Status HistoryFlag::GiveTo(analyzer::FileResults& results) const {
  if (!given()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const formats::History history, LoadHistory(path_));
  // By benchmark, metric and machine. A history of one machine serves for any.
  std::map<std::array<std::string, 3>, std::vector<double>> values;
  const bool one_machine = history.platforms.size() == 1;
  for (const formats::History::Series& series : history.series) {
    values[{series.benchmark, series.metric,
            one_machine ? "" : history.platforms[series.platform].machine}] =
        Medians(series).values;
  }
  results.SetHistory([one_machine, values = std::move(values)](const v1::Platform& platform,
                                                               const v1::Subject& subject) {
    const auto found =
        values.find({subject.benchmark(), subject.metric(), one_machine ? "" : platform.machine()});
    return found == values.end() ? std::vector<double>() : found->second;
  });
  return absl::OkStatus();
}

}  // namespace perflab::cli
