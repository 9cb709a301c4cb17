// One input file as a reader sees it, and its way to the files beside it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "common/archive/archive.h"
#include "formats/core/input.h"
#include "formats/syntax/json.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

// The file is decoded and parsed once, however many readers look at it. It must outlive this.
class Document {
 public:
  enum class LogDecoration : uint8_t { kRemoved, kKept };  // Its time stamps and colour.

  explicit Document(archive::File& file, LogDecoration decoration = LogDecoration::kRemoved);

  // Makes json() that of a part of the text, or of all of it again.
  void Select(absl::string_view part) { tree_.emplace(source_, part); }

  const archive::File& file() const { return file_; }
  Source& source() { return source_; }
  absl::string_view text() const { return source_.text(); }

  // Missing unless all that is selected is JSON; json_status() then says why.
  Json json() const { return tree_->root(); }
  const absl::Status& json_status() const { return tree_->status(); }

 private:
  const archive::File& file_;
  Source source_;
  std::optional<JsonTree> tree_;
};

// The other inputs of a read, for formats that spread a result over several files.
class Companions {
 public:
  // `inputs` must outlive this, and stay where they are.
  explicit Companions(std::vector<Input>& inputs);

  // The input at `relative` to the folder of `document`, or null.
  Document* Find(const Document& document, absl::string_view relative);

  // Records that the file being read depends on `companion`.
  void Use(Document& companion) { used_.push_back(&companion); }
  std::vector<Document*> TakeUsed() { return std::exchange(used_, {}); }

 private:
  absl::flat_hash_map<std::string, archive::File*> files_;
  std::map<std::string, Document> opened_;
  std::vector<Document*> used_;
};

}  // namespace perflab::formats
