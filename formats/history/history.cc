#include "formats/history/history.h"

#include <utility>

#include "common/status/status.h"
#include "formats/core/document.h"
#include "formats/history/csv_history.h"
#include "formats/history/github_action_history.h"

namespace perflab::formats {

absl::StatusOr<History> ReadHistory(const std::string& path, std::string bytes) {
  archive::File file{path, std::move(bytes)};
  Document document(file, Document::LogDecoration::kKept);
  Source& source = document.source();
  RETURN_IF_ERROR(source.status());
  History history;
  if (IsActionHistory(document)) {
    history = ReadActionHistory(document);
  } else if (const auto header = FindCsvHeader(source.text(), {"benchmark", "revision", "value"})) {
    history = ReadCsvHistory(source, *header);
  } else {
    source.Fail(0,
                "no header with the columns benchmark, revision and value, and no data.js of "
                "github-action-benchmark");
  }
  if (history.series.empty()) source.Fail(0, "the history has no values");
  RETURN_IF_ERROR(source.status());
  history.warnings = source.warnings();
  return history;
}

}  // namespace perflab::formats
