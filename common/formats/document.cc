#include "common/formats/document.h"

#include "common/formats/folder_rules.h"

namespace perflab::formats {

Companions::Companions(std::vector<Input>& inputs) {
  for (Input& input : inputs) {
    if (input.role == Input::Role::kForeign) continue;
    files_.emplace(PathBeside(input.file.path, FileNameOf(input.file.path)), &input.file);
  }
}

Document* Companions::Find(const Document& document, absl::string_view relative) {
  const auto file = files_.find(PathBeside(document.file().path, relative));
  if (file == files_.end()) return nullptr;
  return &opened_.try_emplace(file->first, *file->second).first->second;
}

}  // namespace perflab::formats
