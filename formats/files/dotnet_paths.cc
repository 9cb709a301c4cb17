#include "formats/files/dotnet_paths.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "formats/core/path_rules.h"

namespace perflab::formats {
namespace dotnet_paths {
namespace {

constexpr absl::string_view kSeparators = "-_. ";

absl::string_view WithoutLeadingSeparators(absl::string_view text) {
  return absl::ClippedSubstr(text, text.find_first_not_of(kSeparators));
}

absl::string_view TakeDigits(absl::string_view& rest) {
  const absl::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  rest.remove_prefix(digits.size());
  return digits;
}

// Removes a version from the start of `rest`, and gives its usual spelling. Empty if none is there.
std::string TakeVersion(absl::string_view& rest) {
  std::string version;
  for (const char* family : {"nativeaot", "netcoreapp", "net"}) {
    if (version.empty() && absl::ConsumePrefix(&rest, family)) version = family;
  }
  absl::ConsumePrefix(&rest, " ");
  absl::string_view major = TakeDigits(rest);
  if (version.empty() || major.empty()) return "";
  absl::string_view minor = "0";
  if (rest.size() > 1 && rest[0] == '.' && absl::ascii_isdigit(rest[1])) {
    rest.remove_prefix(1);
    minor = TakeDigits(rest);
  } else if (major.size() > 1 && major[major.size() - 2] != '1') {
    absl::ConsumeSuffix(&major, "0");  // net60 is 6.0, but net10 is 10.0.
  }
  absl::StrAppend(&version, major, ".", minor);
  for (const char* stage : {"preview", "rc"}) {
    absl::string_view after = WithoutLeadingSeparators(rest);
    if (!absl::ConsumePrefix(&after, stage)) continue;
    after = WithoutLeadingSeparators(after);
    const absl::string_view number = TakeDigits(after);
    if (number.empty()) continue;
    absl::StrAppend(&version, "-", stage, number);
    rest = after;
  }
  return version;
}

// What follows the date, if `name` is that of a monthly run.
std::optional<absl::string_view> AfterDate(absl::string_view name) {
  for (const char* arch : {"x64-", "x86-", "arm64-", "arm-"}) absl::ConsumePrefix(&name, arch);
  for (const size_t length : {4, 2, 2, 2, 2}) {
    if (TakeDigits(name).size() != length || !absl::ConsumePrefix(&name, "-")) return std::nullopt;
  }
  return name;
}

struct Name {
  std::string version;
  std::string rest;
};

// The last version counts, as a device may be called anything.
Name SplitOffVersion(absl::string_view name) {
  for (size_t at = name.size(); at-- > 0;) {
    absl::string_view before = name.substr(0, at);
    absl::string_view after = name.substr(at);
    absl::ConsumeSuffix(&before, "dot");
    if (!before.empty() && absl::ascii_isalpha(before.back())) continue;
    std::string version = TakeVersion(after);
    if (version.empty()) continue;
    before = before.substr(0, before.find_last_not_of(kSeparators) + 1);
    after = WithoutLeadingSeparators(after);
    return {std::move(version),
            absl::StrCat(before, before.empty() || after.empty() ? "" : "-", after)};
  }
  return {"", std::string(name)};
}

// A build's folder is called net7.0 for every preview of it, and for nativeaot7.0.
bool IsBuildFolderOf(absl::string_view inner, absl::string_view outer) {
  const bool is_net = absl::ConsumePrefix(&inner, "net");
  if (!absl::ConsumePrefix(&outer, "nativeaot")) absl::ConsumePrefix(&outer, "net");
  return is_net && inner == outer.substr(0, outer.find('-'));
}

}  // namespace
}  // namespace dotnet_paths

DotNetOrigin DotNetOriginOf(absl::string_view path) {
  std::vector<absl::string_view> parts = absl::StrSplit(path, '/');
  parts.pop_back();
  DotNetOrigin origin;
  bool follows_version = false;
  for (const absl::string_view part : parts) {
    if (part.empty() || part == ".") continue;
    const auto start = static_cast<size_t>(part.data() - path.data());
    const std::string lower = absl::AsciiStrToLower(WithoutArchiveEnding(part));
    const std::optional<absl::string_view> dated = dotnet_paths::AfterDate(lower);
    const dotnet_paths::Name name = dotnet_paths::SplitOffVersion(dated.value_or(lower));
    const bool is_archive = lower.size() < part.size();
    const bool is_monthly = dated && !name.version.empty();
    if (is_monthly) {
      origin.device = name.rest;
      origin.monthly_run = std::string(path.substr(start));
    }
    if (is_archive || (is_monthly && origin.upload.empty()))
      origin.upload = std::string(path.substr(0, start + part.size()));
    if (is_monthly ||
        (!name.version.empty() && !dotnet_paths::IsBuildFolderOf(name.version, origin.version))) {
      origin.version = name.version;
    }
    if (!name.rest.empty() && (origin.tags.empty() || origin.tags.back() != name.rest))
      origin.tags.push_back(name.rest);
    if (follows_version && origin.owner.empty() && name.version.empty() && !is_archive)
      origin.owner = std::exchange(origin.tags, {});
    follows_version = name.rest.empty() && !is_monthly;
  }
  return origin;
}

std::string DotNetVersionNamed(absl::string_view text) {
  const dotnet_paths::Name name = dotnet_paths::SplitOffVersion(absl::AsciiStrToLower(text));
  return name.rest.empty() ? name.version : "";
}

}  // namespace perflab::formats
