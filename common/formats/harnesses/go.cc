// `go test` lists only top-level benchmarks. Its flags are written with their "test." prefix, which
// a compiled test binary needs and `go test` accepts. The last of two flags wins.
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/formats/harnesses/adapters.h"
#include "common/formats/harnesses/command_line.h"
#include "common/formats/readers/go_lines.h"
#include "common/text/escape.h"

namespace perflab::formats {
namespace go_harness {
namespace {

// Its parts between slashes are for the levels of sub-benchmarks.
std::optional<std::string> UsersPattern(absl::string_view command) {
  return FlagValue(command, {"-bench", "--bench", "-test.bench", "--test.bench"});
}

absl::string_view WithoutPackage(absl::string_view name) {
  if (go::IsBenchmarkName(name)) return name;
  return name.substr(name.find(".Benchmark") + 1);
}

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "-test.bench") ||
         (absl::StrContains(command, "go test") && UsersPattern(command));
}

bool CanNarrow(absl::string_view command) {
  const std::string pattern = UsersPattern(command).value_or("");
  const bool hard_to_split =
      absl::StrContains(pattern, '/') && pattern.find_first_of("|[(") != std::string::npos;
  return !hard_to_split && !IsExpandedByShell(pattern);
}

Invocation List(absl::string_view command) {
  const std::string pattern = UsersPattern(command).value_or("");
  const std::string top = pattern.substr(0, pattern.find('/'));
  return {{absl::StrCat("-test.list=", top.empty() ? "." : top)}};
}

// A package's names are followed by its "ok" line.
std::vector<std::string> ParseList(absl::string_view output) {
  std::vector<std::string> names;
  size_t without_package = 0;
  bool ran = false;
  const std::string valid = text::ValidUtf8(output);
  go::ForEachLine(valid, [&](const go::Line& line) {
    const go::Words words = line.words;
    ran = go::LooksLikeResult(words);
    if (words.size() == 1 && go::IsBenchmarkName(words[0])) names.emplace_back(words[0]);
    if (words.size() == 1 || !go::IsEndOfProcess(words)) return !ran;
    for (; without_package < names.size(); ++without_package) {
      names[without_package] = absl::StrCat(words[1], ".", names[without_package]);
    }
    return true;
  });
  return ran ? std::vector<std::string>() : WithoutRepeats(std::move(names));
}

Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  std::vector<std::string> functions;
  for (const std::string& name : listed) functions.push_back(name.substr(name.rfind('.') + 1));
  const std::string pattern = UsersPattern(command).value_or("");
  return {{absl::StrCat("-test.bench=", ExactlyOneOf(WithoutRepeats(std::move(functions))),
                        absl::ClippedSubstr(pattern, pattern.find('/')))}};
}

// A compiled test binary lists no package but reports one, and a lone file does the opposite.
bool Wanted(absl::string_view glob, absl::string_view listed) {
  const absl::string_view function = WithoutPackage(listed);
  return GlobReaches(glob, listed, "/-") ||
         GlobReaches(function == listed ? WithoutPackage(glob) : glob, function, "/-");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  if (WithoutPackage(listed) == listed || WithoutPackage(benchmark) == benchmark) {
    listed = WithoutPackage(listed);
    benchmark = WithoutPackage(benchmark);
  }
  return IsNameOrVariant(listed, benchmark, "/-");
}

}  // namespace
}  // namespace go_harness

Adapter GoAdapter() {
  return {
      {"go", go_harness::Recognises, go_harness::List, go_harness::ParseList, go_harness::Select,
       go_harness::Wanted, go_harness::Produces, go_harness::WithoutPackage},
      go_harness::CanNarrow};
}

}  // namespace perflab::formats
