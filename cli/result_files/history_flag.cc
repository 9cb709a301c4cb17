#include "cli/result_files/history_flag.h"

#include <map>

#include "cli/result_files/history_file.h"

namespace perflab::cli {

absl::Status HistoryFlag::ApplyTo(analyzer::FileResults& results) const {
  if (!given()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const formats::History history, LoadHistory(path_));
  // By benchmark, metric and machine. A history of one machine serves for any.
  std::map<std::array<std::string, 3>, std::vector<double>> values;
  const bool one_machine = history.platforms.size() == 1;
  for (const formats::History::Series& series : history.series) {
    values[{series.benchmark, series.metric,
            one_machine ? "" : history.platforms[series.platform].machine}] =
        RevisionMedians(series).values;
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
