#include "config/parse_settings.h"

#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "config/settings.h"

namespace perflab::config {
namespace {

Setter Threshold(v1::Rule* rule, v1::Threshold* (v1::Rule::*field)()) {
  return [rule, field](const toml::node& node) {
    if (!node.is_string()) return Expected(node, R"(a size in quotes, such as "5%" or "0.3ns")");
    ASSIGN_OR_RETURN(*(rule->*field)(), WithContext(FileAndLine(node.source()),
                                                    ParseThreshold(node.as_string()->get())));
    return absl::OkStatus();
  };
}

Setters RuleSetters(v1::Rule* rule) {
  return {{"threshold", Threshold(rule, &v1::Rule::mutable_threshold)},
          {"noise", Threshold(rule, &v1::Rule::mutable_noise)},
          {"higher_is_better", Names(rule->mutable_higher_is_better())},
          {"lower_is_better", Names(rule->mutable_lower_is_better())},
          {"owners", Names(rule->mutable_owners())},
          {"labels", Names(rule->mutable_labels())}};
}

absl::Status ReadAlerts(v1::Settings* settings, const toml::node& node) {
  // The project's own rule goes first, wherever in the file it stands.
  v1::Rule* const rule = settings->add_rules();
  rule->set_benchmarks("*");
  auto& rules = *settings->mutable_rules();
  std::rotate(rules.pointer_begin(), rules.pointer_end() - 1, rules.pointer_end());
  Setters setters = RuleSetters(rule);
  setters.insert(
      {{"metrics", Names(settings->mutable_metrics())},
       {"webhook", Text(settings->mutable_webhook())},
       {"silence", Time(settings->mutable_silence())},
       {"budget", Time(settings->mutable_budget())},
       {"investigate", Switch([=](bool on) { settings->set_skip_investigations(!on); })},
       {"dry_run", Switch([=](bool on) { settings->set_dry_run(on); })},
       {"file_improvements", Switch([=](bool on) { settings->set_file_improvements(on); })}});
  return ReadTable(node, "in [alerts]", setters);
}

absl::Status ReadCodeHost(auto& host, const char* where, const char* default_api,
                          const toml::node& node) {
  host.set_api(default_api);
  RETURN_IF_ERROR(ReadTable(node, where,
                            {{"repository", Text(host.mutable_repository())},
                             {"issues", Text(host.mutable_issues())},
                             {"api", Text(host.mutable_api())},
                             {"poll", Time(host.mutable_poll())}}));
  host.set_api(std::string(absl::StripSuffix(host.api(), "/")));
  return absl::OkStatus();
}

absl::Status ReadGitHub(v1::Settings* settings, const toml::node& node) {
  return ReadCodeHost(*settings->mutable_github(), "in [github]", "https://api.github.com", node);
}

absl::Status ReadGitLab(v1::Settings* settings, const toml::node& node) {
  return ReadCodeHost(*settings->mutable_gitlab(), "in [gitlab]", "https://gitlab.com/api/v4",
                      node);
}

}  // namespace

Setters SettingsSetters(v1::Settings* settings) {
  const auto rule = [settings](const std::string& glob, const toml::node& node) {
    settings->add_rules()->set_benchmarks(glob);
    return ReadTable(node, absl::StrCat("in [benchmarks.", text::Quoted(glob), "]"),
                     RuleSetters(&*settings->mutable_rules()->rbegin()));
  };
  const auto label = [settings](const std::string& name, const toml::node& node) {
    v1::PathLabel& added = *settings->add_path_labels();
    added.set_label(name);
    return Names(added.mutable_paths())(node);
  };
  const auto rename = [settings](const std::string& from, const toml::node& node) {
    if (node.is_table()) return Expected(node, R"("Old.Name" = "New.Name", both in quotes)");
    v1::Rename& added = *settings->add_renames();
    added.set_from(from);
    return Text(added.mutable_to())(node);
  };
  Setters setters = {{"alerts", std::bind_front(ReadAlerts, settings)},
                     {"github", std::bind_front(ReadGitHub, settings)},
                     {"gitlab", std::bind_front(ReadGitLab, settings)},
                     {"benchmarks", EachEntry(rule, R"(tables such as [benchmarks."Sort*"])")},
                     {"labels", EachEntry(label, R"(a table such as PGO = ["profiles/*"])")},
                     {"renames", EachEntry(rename, R"(a table such as "Old" = "New")")}};
  // Checked after each table, so that a fault is reported at the one that brought it.
  for (auto& [name, setter] : setters) {
    setter = [settings, read = setter](const toml::node& node) {
      RETURN_IF_ERROR(read(node));
      return WithContext(FileAndLine(node.source()), CheckSettings(*settings));
    };
  }
  return setters;
}

}  // namespace perflab::config
