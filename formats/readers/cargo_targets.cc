#include "formats/readers/cargo_targets.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {

void CargoTargets::Observe(absl::string_view line) {
  static const RE2 running(R"(Running .*deps[/\\](\w+)-[0-9a-f]+\b.*)");
  Match(line, running, target_);
}

size_t CargoTargets::ObserveName(Location location, absl::string_view name) {
  std::optional<absl::string_view>& only = targets_.try_emplace(name, target_).first->second;
  if (only != target_) only.reset();
  names_.push_back({location, target_, std::string(name)});
  return names_.size() - 1;
}

size_t CargoTargets::Add(size_t name_index, Collector& out) const {
  const auto& [location, target, name] = names_[name_index];
  // Criterion cuts long names short, and two may then look alike.
  if (absl::EndsWith(name, "...")) return out.NewBenchmark(location, name);
  return out.AddBenchmarkOrStartRun(location,
                                    targets_.at(name) ? name : absl::StrCat(target, "::", name));
}

}  // namespace perflab::formats
