#include "formats/core/platform_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace perflab::formats {
namespace {

struct Family {
  absl::string_view name;
  absl::string_view spellings;  // Each has a space on both sides.

  bool Has(absl::string_view word) const {
    return absl::StrContains(spellings, absl::StrCat(" ", word, " "));
  }
};

constexpr auto kArchitectures = std::to_array<Family>({
    {"x64", " x64 x86_64 x86-64 amd64 intel64 em64t "},
    {"x86", " x86 x86_32 386 i386 i486 i586 i686 ia32 "},
    {"arm64", " arm64 arm64e aarch64 armv8 armv8-a arm_8 "},
    {"arm", " arm arm32 aarch32 armel armhf armv6 armv6l armv7 armv7a armv7l armv8l arm_7 "},
});

constexpr auto kSystems = std::to_array<Family>({
    {"windows", " windows win mingw msys cygwin "},
    {"macos", " macos macosx mac osx darwin "},
    {"linux",
     " linux ubuntu debian fedora centos rhel redhat red alpine arch archlinux manjaro suse "
     "opensuse sles gentoo nixos rocky almalinux amazon amzn mariner raspbian linuxmint pop kali "
     "azurelinux "},
});

}  // namespace

std::string NormaliseArch(absl::string_view written) {
  std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(written));
  for (const Family& family : kArchitectures) {
    if (family.Has(lower)) return std::string(family.name);
  }
  return lower;
}

std::string NormaliseOs(absl::string_view written) {
  const std::vector<std::string> words = absl::StrSplit(
      absl::AsciiStrToLower(written), absl::ByAnyChar(" \t\r\n-_/()[],!"), absl::SkipEmpty());
  for (const absl::string_view word : words) {
    const absl::string_view without_version = word.substr(0, word.find_first_of("0123456789"));
    for (const Family& family : kSystems) {
      if (family.Has(without_version)) return std::string(family.name);
    }
  }
  return words.empty() ? "" : words.front();
}

std::string ProcessorModel(absl::string_view written) {
  static const RE2 filler(
      R"(\([^)]*\)|\b(cpu|processor|unknown|\w+-cores?|\d+th gen)\b|\s(with|w/)\s.*)");
  static const RE2 clock(R"([\d.]+ ?[gm]hz)");
  std::string model = absl::AsciiStrToLower(written);
  RE2::GlobalReplace(&model, filler, "");
  // Some harnesses measure the clock. It tells models apart only where a cloud hides their numbers.
  if (std::string bare = model;
      RE2::GlobalReplace(&bare, clock, "") > 0 && std::ranges::any_of(bare, absl::ascii_isdigit))
    model = std::move(bare);
  std::erase_if(model, std::not_fn(absl::ascii_isalnum));
  return model;
}

std::string PythonProcessArch(absl::string_view machine, absl::string_view compiler,
                              absl::string_view version) {
  if (absl::StrContains(compiler, "(AMD64)")) return "x64";
  if (absl::StrContains(compiler, "(ARM64)")) return "arm64";
  if (absl::StrContains(compiler, "32 bit (Intel)")) return "x86";
  std::string arch = NormaliseArch(machine);
  if (absl::StrContains(version, "(32-bit)") || absl::StrContains(version, "(32 bit)")) {
    if (arch == "x64") return "x86";
    if (arch == "arm64") return "arm";
  }
  return arch;
}

}  // namespace perflab::formats
