#include "formats/readers/go_events.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "formats/syntax/json.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats::go {

bool HasEvents(absl::string_view text) {
  static const RE2 event(R"((?m)^[ \t]*\{.*"Action": ?"output")");
  return absl::StrContains(text, R"("Action")") && Search(text, event);
}

Output::Output(Source& source) : source_(source) {
  if (!HasEvents(source.text())) return;
  struct Piece {
    size_t process;
    Location location;
    std::string text;
  };
  // Packages that are tested at once mix their events.
  std::vector<Piece> pieces;
  absl::flat_hash_map<std::string, size_t> running;
  for (const absl::string_view line : LinesOf(source.text())) {
    if (!absl::StartsWith(line, "{")) {
      // Before Go 1.24, a failed build is told outside the events.
      pieces.push_back({pieces.size(), source.LocationOf(line), absl::StrCat(line, "\n")});
      continue;
    }
    const JsonTree tree(source, line);
    source.Fail(tree.status());
    if (!source.ok()) break;
    const Json event = tree.root();
    if (event["Action"].Text() != "output") continue;
    const size_t process =
        running.try_emplace(event["Package"].Text(), pieces.size()).first->second;
    pieces.push_back({process, source.LocationOf(line), std::string(event["Output"].Text())});
  }
  std::ranges::stable_sort(pieces, {}, &Piece::process);
  std::string& joined = joined_.emplace();
  for (const Piece& piece : pieces) {
    locations_[joined.size()] = piece.location;
    joined += piece.text;
  }
}

Location Output::LocationOf(size_t offset) const {
  return joined_ ? std::prev(locations_.upper_bound(offset))->second : offset;
}

}  // namespace perflab::formats::go
