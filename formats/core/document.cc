#include "formats/core/document.h"

#include "formats/core/path_rules.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/logs.h"

namespace perflab::formats {

Document::Document(archive::File& file, LogDecoration decoration)
    : file_(file), source_(file.path, file.bytes) {
  Select(text());
  if (decoration == LogDecoration::kKept || json_status().ok()) return;
  std::optional<std::string> cleaned = WithoutLogDecoration(text());
  // In a plain CSV file, whatever looks like a time stamp is data.
  if (!cleaned || FindCsvHeader(text(), {"benchmark", "value"})) return;
  source_.Replace(*std::move(cleaned));
  Select(text());
}

Companions::Companions(std::vector<Input>& inputs) {
  for (Input& input : inputs) {
    if (input.role == Input::Role::kNotLoaded) continue;
    files_.emplace(PathBeside(input.file.path, FileNameOf(input.file.path)), &input.file);
  }
}

Document* Companions::Find(const Document& document, absl::string_view relative) {
  const auto file = files_.find(PathBeside(document.file().path, relative));
  if (file == files_.end()) return nullptr;
  return &opened_.try_emplace(file->first, *file->second).first->second;
}

}  // namespace perflab::formats
