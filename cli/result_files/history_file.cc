#include "cli/result_files/history_file.h"

#include "analyzer/statistics/descriptive.h"
#include "cli/command_line/console.h"
#include "common/system/files.h"
#include "formats/files/read.h"

namespace perflab::cli {

absl::StatusOr<formats::History> LoadHistory(const std::string& path) {
  ASSIGN_OR_RETURN(std::string bytes, system::ReadFile(path, formats::kMaxInputBytes));
  ASSIGN_OR_RETURN(formats::History history, formats::ReadHistory(path, std::move(bytes)));
  for (const std::string& warning : history.warnings) Warn(warning);
  return history;
}

RevisionMedians::RevisionMedians(const formats::History::Series& series) {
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

}  // namespace perflab::cli
