#include "common/text/glob.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/text/escape.h"

namespace perflab::text {

bool GlobMatches(absl::string_view glob, absl::string_view name) {
  size_t at_glob = 0;
  size_t at_name = 0;
  // Only the latest star ever needs to take more text, which keeps this quadratic at worst.
  size_t after_star = absl::string_view::npos;
  size_t star_took_until = 0;
  while (at_name < name.size()) {
    const bool in_glob = at_glob < glob.size();
    if (in_glob && glob[at_glob] == '*') {
      after_star = ++at_glob;
      star_took_until = at_name;
    } else if (in_glob && glob[at_glob] == '?') {
      ++at_glob;
      ++at_name;
      while (at_name < name.size() && ContinuesCharacter(name[at_name])) ++at_name;
    } else if (in_glob &&
               absl::ascii_tolower(glob[at_glob]) == absl::ascii_tolower(name[at_name])) {
      ++at_glob;
      ++at_name;
    } else if (after_star != absl::string_view::npos) {
      at_glob = after_star;
      at_name = ++star_took_until;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', at_glob) == absl::string_view::npos;
}

bool PassesFilter(std::span<const std::string> globs, absl::string_view name) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const auto& glob) { return GlobMatches(glob, name); });
}

}  // namespace perflab::text
