#include "formats/files/result_parts.h"

#include <algorithm>

#include "common/status/status.h"
#include "formats/syntax/logs.h"

namespace perflab::formats {

absl::StatusOr<std::vector<ResultPart>> FindResultParts(Document& document) {
  const Reader* first = RecogniseReader(document);
  if (first != nullptr && !first->is_console) return std::vector<ResultPart>{{first}};
  std::vector<ResultPart> parts;
  if (document.json_status().ok()) return parts;
  absl::Status broken;
  for (const absl::string_view json : JsonParts(document.text())) {
    document.Select(json);
    const auto reader = std::ranges::find_if(
        AllReaders(), [&](const Reader& one) { return one.is_json && one.Accepts(document); });
    if (reader != AllReaders().end()) parts.push_back({&*reader, json});
    if (ResemblesJsonResults(json)) broken.Update(document.json_status());
  }
  document.Select(document.text());
  if (first == nullptr || !parts.empty()) RETURN_IF_ERROR(broken);
  if (first == nullptr) return parts;
  for (const Reader& reader : AllReaders()) {
    if (reader.is_console && (&reader == first || reader.Accepts(document)))
      parts.push_back({&reader});
  }
  return parts;
}

}  // namespace perflab::formats
