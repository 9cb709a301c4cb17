#include "config/split_suites.h"

#include <vector>

#include "absl/strings/str_cat.h"

namespace perflab::config {
namespace {

// Keeps only the fields that affect its build.
v1::Suite BuildOnlyCopy(const v1::Suite& suite) {
  v1::Suite part;
  part.set_name(suite.name());
  part.set_part_of(suite.part_of());
  if (suite.has_repository()) *part.mutable_repository() = suite.repository();
  *part.mutable_fetch() = suite.fetch();
  *part.mutable_build() = suite.build();
  *part.mutable_env() = suite.env();
  *part.mutable_secrets() = suite.secrets();
  *part.mutable_build_timeout() = suite.build_timeout();
  part.set_clean_builds(suite.clean_builds());
  return part;
}

std::vector<v1::Suite> PartsOf(const v1::Suite& suite) {
  if (suite.sizes().empty() && !suite.build_time()) return {suite};
  std::vector<v1::Suite> parts;
  const auto add = [&](const char* what) -> v1::Suite& {
    v1::Suite& part = parts.emplace_back(BuildOnlyCopy(suite));
    if (parts.size() > 1) {
      part.set_name(absl::StrCat(suite.name(), " (", what, ")"));
      part.set_part_of(suite.name());
    }
    return part;
  };
  if (HasRun(suite)) {
    parts.push_back(suite);
    parts.back().clear_sizes();
    parts.back().clear_build_time();
  }
  if (!suite.sizes().empty()) *add("sizes").mutable_sizes() = suite.sizes();
  if (suite.build_time()) add("build time").set_build_time(true);
  return parts;
}

}  // namespace

void SplitSuites(v1::ProjectConfig& project) {
  google::protobuf::RepeatedPtrField<v1::Suite> whole;
  whole.Swap(project.mutable_suites());
  for (const v1::Suite& suite : whole) {
    for (v1::Suite& part : PartsOf(suite)) *project.add_suites() = std::move(part);
  }
}

}  // namespace perflab::config
