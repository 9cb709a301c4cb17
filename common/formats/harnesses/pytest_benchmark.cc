// A test's id as an argument would add to the user's paths, so tests are chosen with -k. That
// matches parts of names, and so may run a few more than asked. The last -k or -m wins.
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/formats/harnesses/adapters.h"
#include "common/formats/harnesses/command_line.h"
#include "common/text/glob.h"

namespace perflab::formats {
namespace pytest_benchmark_harness {
namespace {

// The user's expression for -k or -m. The -m of `python -m pytest` is another flag.
std::string UsersExpression(absl::string_view command, absl::string_view flag) {
  const size_t module = command.find("-m pytest");
  if (module != absl::string_view::npos) command.remove_prefix(module + 2);
  return FlagValue(command, {flag}).value_or("");
}

std::string AlsoUsers(absl::string_view command, absl::string_view flag, absl::string_view own) {
  const std::string users = UsersExpression(command, flag);
  return users.empty() ? std::string(own) : absl::StrCat("(", users, ") and (", own, ")");
}

// The pieces of a test's id that -k can spell, all of which must match.
std::string KeywordsOf(absl::string_view id) {
  const absl::string_view path = id.substr(0, id.find("::"));
  std::string spelt(id.substr(path.rfind('/') + 1));
  for (char& character : spelt) {
    if (!absl::ascii_isalnum(static_cast<unsigned char>(character)) &&
        !absl::StrContains("_.-[]", character)) {
      character = ' ';
    }
  }
  std::vector<absl::string_view> words = absl::StrSplit(spelt, ' ', absl::SkipEmpty());
  std::erase_if(
      words, [](absl::string_view word) { return word == "and" || word == "or" || word == "not"; });
  return absl::StrCat("(", absl::StrJoin(words, " and "), ")");
}

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "--benchmark-json");
}

bool CanNarrow(absl::string_view command) {
  return !IsExpandedByShell(UsersExpression(command, "-k")) &&
         !IsExpandedByShell(UsersExpression(command, "-m"));
}

// --benchmark-only marks other tests as skipped, which -m can then leave out.
Invocation List(absl::string_view command) {
  return {{"--collect-only", "--verbosity=-1", "--benchmark-only", "-m",
           AlsoUsers(command, "-m", "not skip")}};
}

std::vector<std::string> ParseList(absl::string_view output) {
  // Warnings, which name tests too, come after the first empty line.
  bool started = false;
  bool ended = false;
  return NamesInLines(output, [&](absl::string_view line) {
    ended |= started && line.empty();
    const bool is_id = !ended && absl::StrContains(line, ".py::") && !absl::StartsWith(line, " ");
    started |= is_id;
    return is_id ? line : "";
  });
}

Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  const auto keywords = [](std::string* out, const std::string& id) { *out += KeywordsOf(id); };
  return {{"-k", AlsoUsers(command, "-k", absl::StrJoin(listed, " or ", keywords))}};
}

}  // namespace
}  // namespace pytest_benchmark_harness

Adapter PytestBenchmarkAdapter() {
  return {{"pytest-benchmark", pytest_benchmark_harness::Recognises, pytest_benchmark_harness::List,
           pytest_benchmark_harness::ParseList, pytest_benchmark_harness::Select, text::GlobMatches,
           IsListedName},
          pytest_benchmark_harness::CanNarrow};
}

}  // namespace perflab::formats
