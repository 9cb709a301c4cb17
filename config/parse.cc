#include "config/parse.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "config/parse_settings.h"
#include "config/settings.h"
#include "config/validate.h"
#include "config/validate_suite.h"
#include "formats/core/platform_names.h"
#include "formats/readers/pattern.h"

namespace perflab::config {
namespace {

namespace fs = std::filesystem;

using StringMap = google::protobuf::Map<std::string, std::string>;

// Whole numbers too, as in JOBS = 4. Not others, since 3.10 would come out as 3.1.
Setter TextOrInteger(std::string* into) {
  return [into](const toml::node& node) {
    if (!node.is_integer()) return Text(into)(node);
    *into = absl::StrCat(node.as_integer()->get());
    return absl::OkStatus();
  };
}

Setter Variables(StringMap* into) {
  return EachEntry([into](const std::string& name,
                          const toml::node& node) { return TextOrInteger(&(*into)[name])(node); },
                   "a table such as { CC = \"clang\" }");
}

Setter Measure(v1::Suite* suite) {
  return [suite](const toml::node& node) {
    if (!node.is_string()) return Expected(node, R"("time" or "instructions")");
    ASSIGN_OR_RETURN(const v1::Measure measure, WithContext(FileAndLine(node.source()),
                                                            ParseMeasure(node.as_string()->get())));
    suite->set_measure(measure);
    return absl::OkStatus();
  };
}

Setter Batch(v1::Suite* suite) {
  return [suite](const toml::node& node) {
    const uint32_t size = node.is_integer() ? node.value_or(uint32_t{0}) : 0;
    if (size == 0 && node.value_or(std::string()) != "all") {
      return Expected(node, "a number of benchmarks from 1 up, or \"all\"");
    }
    suite->set_batch(size);
    suite->clear_any_batch();
    return absl::OkStatus();
  };
}

// A time, or false for none.
Setter WarmUp(v1::Suite* suite) {
  return [suite](const toml::node& node) {
    const bool is_off = !node.value_or(true) || node.value_or(1.0) == 0;
    if (!is_off) return Time(suite->mutable_warm_up())(node);
    suite->mutable_warm_up()->Clear();
    return absl::OkStatus();
  };
}

Setter MaxErrors(v1::Suite* suite) {
  return [suite](const toml::node& node) {
    const auto share = ParseThreshold(node.value_or(1.0) == 0 ? "0" : node.value_or(std::string()));
    if (!share.ok() || !share->has_relative()) return Expected(node, R"(a share such as "0.1%")");
    suite->set_max_errors(share->relative());
    return absl::OkStatus();
  };
}

Setter Paths(google::protobuf::RepeatedPtrField<std::string>* into) {
  return [into](const toml::node& node) {
    return node.is_string() ? Text(into->Add())(node) : Names(into)(node);
  };
}

Setter CommandFor(const std::string& os, v1::OsCommand* into) {
  return [os, into](const toml::node& node) {
    v1::Command& command = (*into->mutable_by_os())[os];
    if (node.is_string()) return Text(command.mutable_shell())(node);
    if (!node.is_array())
      return Expected(node, "a command: text in quotes, or a list of arguments");
    for (const toml::node& argument : *node.as_array()) {
      RETURN_IF_ERROR(TextOrInteger(command.add_arguments())(argument));
    }
    return absl::OkStatus();
  };
}

Setter Commands(v1::OsCommand* into) {
  return [into](const toml::node& node) {
    const std::string any_os(kAnyOs);
    if (!node.is_table()) return CommandFor(any_os, into)(node);
    Setters setters;
    for (const std::string& os : std::vector<std::string>{any_os, "linux", "macos", "windows"}) {
      setters[os] = CommandFor(os, into);
    }
    return ReadTable(node, "among the operating systems", setters);
  };
}

// As git tells them apart: a colon before any slash, unless it follows a drive letter.
bool IsUrl(absl::string_view location) {
  const size_t colon = location.find(':');
  return colon != absl::string_view::npos && colon > 1 && colon < location.find('/');
}

template <typename Owner>
Setter RepositoryLocation(Owner* owner, const fs::path& folder) {
  return [owner, folder](const toml::node& node) {
    v1::Repository& repository = *owner->mutable_repository();
    RETURN_IF_ERROR(Text(repository.mutable_location())(node));
    if (repository.location().empty()) return Expected(node, "a URL, or a path such as \".\"");
    if (!IsUrl(repository.location())) {
      repository.set_location((folder / repository.location()).lexically_normal().string());
      repository.set_pushed(true);
    }
    return absl::OkStatus();
  };
}

absl::Status ReadSuite(const std::string& name, const toml::node& node, const fs::path& folder,
                       v1::Suite* suite) {
  suite->set_name(name);
  suite->set_batch(1);
  suite->set_any_batch(true);
  std::string revision;
  const std::string where = absl::StrCat("in [suites.", text::Printable(name), "]");
  RETURN_IF_ERROR(ReadTable(
      node, where,
      {{"repository", RepositoryLocation(suite, folder)},
       {"revision", Text(&revision)},
       {"fetch", Commands(suite->mutable_fetch())},
       {"build", Commands(suite->mutable_build())},
       {"setup", Commands(suite->mutable_setup())},
       {"list", Commands(suite->mutable_list())},
       {"run", Commands(suite->mutable_run())},
       {"server", Commands(suite->mutable_server())},
       {"ready", Text(suite->mutable_ready())},
       {"ready_timeout",
        [suite](const toml::node& time) { return Time(suite->mutable_ready_timeout())(time); }},
       {"warm_up", WarmUp(suite)},
       {"max_errors", MaxErrors(suite)},
       {"load_on", Text(suite->mutable_load_on())},
       {"sizes", Paths(suite->mutable_sizes())},
       {"build_time", Switch([suite](bool on) { suite->set_build_time(on); })},
       {"trace", Commands(suite->mutable_trace())},
       {"disassemble", Commands(suite->mutable_disassemble())},
       {"format", Text(suite->mutable_format())},
       {"pattern", Text(suite->mutable_pattern())},
       {"runtime", Text(suite->mutable_runtime())},
       {"env", Variables(suite->mutable_env())},
       {"timeout", Time(suite->mutable_timeout())},
       {"build_timeout", Time(suite->mutable_build_timeout())},
       {"secrets", Names(suite->mutable_secrets())},
       {"clean_builds", Switch([suite](bool on) { suite->set_clean_builds(on); })},
       {"measure", Measure(suite)},
       {"batch", Batch(suite)}}));
  absl::AsciiStrToLower(suite->mutable_format());
  // A lab that knows no patterns then refuses the suite, and does not ignore the key.
  if (!suite->pattern().empty() && suite->format().empty())
    suite->set_format(std::string(formats::kPatternFormat));
  const std::string context = absl::StrCat(FileAndLine(node.source()), ": ", where);
  if (suite->has_repository()) {
    suite->mutable_repository()->set_revision(revision);
  } else if (!revision.empty()) {
    return BadInput(context,
                    R"(: "revision" is of the suite's own "repository", which is not set)");
  }
  return WithContext(context, CheckSuite(*suite));
}

absl::Status ReadConfiguration(const std::string& name, const toml::node& node,
                               v1::Configuration* configuration) {
  configuration->set_name(name);
  const std::string where = absl::StrCat("in [configurations.", text::Printable(name), "]");
  RETURN_IF_ERROR(ReadTable(node, where,
                            {{"env", Variables(configuration->mutable_env())},
                             {"vars", Variables(configuration->mutable_vars())},
                             {"runtime", Text(configuration->mutable_runtime())},
                             {"on", Text(configuration->mutable_on())},
                             {"arch", Text(configuration->mutable_arch())}}));
  configuration->set_arch(formats::NormaliseArch(configuration->arch()));
  return WithContext(absl::StrCat(FileAndLine(node.source()), ": ", where),
                     CheckConfiguration(*configuration));
}

// toml++ limits how deeply values nest, but recurses for each part of a dotted key, without limit.
absl::Status CheckDottedKeys(absl::string_view text, const fs::path& path) {
  // A key is on one line, and each part that follows a dot is quoted, or bare.
  static const RE2 next_part(R"([ \t]*(?:[^\s.="'\[\]{},#]+|"(?:[^"\\]|\\.)*"|'[^']*')[ \t]*\.)",
                             RE2::Latin1);
  constexpr int kMostKeyParts = 32;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') < kMostKeyParts) continue;
    for (size_t start = 0; start != absl::string_view::npos;
         start = line.find_first_of("[{,", start)) {
      start = std::min(line.find_first_not_of("[{, \t", start), line.size());
      re2::StringPiece rest(line.data() + start, line.size() - start);
      int parts = 1;
      while (parts <= kMostKeyParts && RE2::Consume(&rest, next_part)) ++parts;
      if (parts > kMostKeyParts) {
        return BadInput(path.string(), ":", number, ": a key has more than the limit of ",
                        kMostKeyParts, " dotted parts");
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<toml::table> ParseToml(absl::string_view text, const fs::path& path) {
  RETURN_IF_ERROR(CheckDottedKeys(text, path));
  try {
    return toml::parse(std::string_view(text.data(), text.size()), path.string());
  } catch (const toml::parse_error& error) {
    return BadInput(path.string(), ":", error.source().begin.line,
                    ": not valid TOML: ", text::Printable(std::string(error.description())));
  }
}

}  // namespace

absl::StatusOr<v1::ProjectConfig> ParseConfig(absl::string_view bytes, const fs::path& path) {
  ASSIGN_OR_RETURN(const toml::table root, ParseToml(bytes, path));
  const fs::path folder = fs::absolute(path).parent_path();
  v1::ProjectConfig config;
  const auto suite = [&](const std::string& name, const toml::node& node) {
    return ReadSuite(name, node, folder, config.add_suites());
  };
  const auto configuration = [&](const std::string& name, const toml::node& node) {
    return ReadConfiguration(name, node, config.add_configurations());
  };
  Setters setters = SettingsSetters(config.mutable_settings());
  setters.insert(
      {{"project", Text(config.mutable_project())},
       {"repository", RepositoryLocation(&config, folder)},
       {"submodules", Switch([&](bool on) { config.set_skip_submodules(!on); })},
       {"suites", EachEntry(suite, "tables such as [suites.micro]")},
       {"configurations", EachEntry(configuration, "tables such as [configurations.clang]")}});
  RETURN_IF_ERROR(ReadTable(root, "at the top level", setters));
  if (config.project().empty()) {
    return BadInput(path.string(), R"(: "project" is missing; add project = "NAME" at the top)");
  }
  RETURN_IF_ERROR(WithContext(path.string(), CheckProject(config)));
  return config;
}

}  // namespace perflab::config
