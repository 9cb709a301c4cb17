// What a result format must provide. To add one, write a file in this folder with a function that
// returns a Reader, and name that function in reader_list.inc.
#pragma once

#include <span>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/core/collector.h"
#include "formats/core/document.h"

namespace perflab::formats {

struct Reader {
  // The name that users write in a suite's `format`, or after --input-format.
  absl::string_view format;

  // True if the document is of this format. It is asked of other formats' files too.
  bool (*recognises)(const Document& document);

  // Gives the results to `out`, and any fault to the document's Source. If the user states the
  // format, this is called even for a document that `recognises` refuses.
  void (*read)(Document& document, Companions& companions, Collector& out);

  // True if the format is always one JSON value, which is then parsed before `read` is called.
  bool is_json = false;

  // Keys that the format has near its start. Broken JSON with one of them is reported as a damaged
  // result, where other broken JSON in a folder or a log is passed over.
  std::vector<absl::string_view> json_keys;

  // Set if the harness has another format that tells more. When a folder holds one run in both,
  // only that one counts.
  absl::string_view main_format;

  // True for a console's output, which may share a log with other harnesses'.
  bool is_console = false;

  // As `recognises`, except that a console or a secondary format never takes a JSON document.
  bool Accepts(const Document& document) const;

  absl::string_view harness() const { return main_format.empty() ? format : main_format; }
};

// In the order of reader_list.inc.
std::span<const Reader> AllReaders();

// Null if there is none.
const Reader* FindReader(absl::string_view format);
const Reader* RecogniseReader(const Document& document);

// True if a file that no reader recognises looks like the start of a JSON result, or a broken one.
bool ResemblesJsonResults(absl::string_view text);

}  // namespace perflab::formats
