#include "cli/command_line/arm_flags.h"

#include <algorithm>

namespace perflab::cli {

Flags ArmFlags::flags() {
  return {{"-b,--base", "REV", "What came before: a commit, branch, tag or release", &base},
          {"-d,--diff", "REV", "What to judge; repeat it for a joined table", &diffs},
          {"--revision", "REV", "One revision, in place of --base and --diff", &revision},
          {"--base-configuration", "NAME", "The base's configuration, to compare configurations",
           &base_configuration},
          {"--diff-configuration", "NAME", "The diff's configuration; may be repeated",
           &diff_configurations}};
}

bool ArmFlags::empty() const {
  return base.empty() && diffs.empty() && revision.empty() && base_configuration.empty() &&
         diff_configurations.empty();
}

absl::StatusOr<std::vector<v1::Arm>> ArmFlags::Arms() const {
  const bool compares = !base.empty() && !diffs.empty() && std::ranges::count(diffs, "") == 0;
  const bool has_one_revision = !revision.empty() && base.empty() && diffs.empty();
  if (!has_one_revision && !(compares && revision.empty())) {
    return BadInput("give --base REV and --diff REV, or else --revision REV alone");
  }
  if (base_configuration.empty() != diff_configurations.empty()) {
    return BadInput("give both --base-configuration and --diff-configuration, or neither");
  }
  if (diffs.size() > 1 && diff_configurations.size() > 1 &&
      diffs.size() != diff_configurations.size()) {
    return BadInput("give one --diff-configuration, or one for each --diff");
  }
  std::vector<v1::Arm> arms(1 + std::max(diffs.size(), diff_configurations.size()));
  arms[0].mutable_revision()->set_name(text::ValidUtf8(compares ? base : revision));
  arms[0].set_configuration(text::ValidUtf8(base_configuration));
  for (size_t at = 1; at < arms.size(); ++at) {
    // A flag that was given once holds for every arm.
    const auto value_for_arm = [&](const std::vector<std::string>& all) {
      return text::ValidUtf8(all[std::min(at, all.size()) - 1]);
    };
    arms[at].mutable_revision()->set_name(compares ? value_for_arm(diffs)
                                                   : arms[0].revision().name());
    if (!diff_configurations.empty())
      arms[at].set_configuration(value_for_arm(diff_configurations));
  }
  return arms;
}

}  // namespace perflab::cli
