#include "analyzer/matrix/from_files.h"

#include "analyzer/matrix/build_matrix.h"
#include "common/text/escape.h"
#include "config/machine_selector.h"
#include "model/launch_encoding.h"

namespace perflab::analyzer {

void FileResults::Add(const std::string& machine, const std::string& side,
                      const formats::Results& file) {
  v1::Launch& launch = by_machine_and_side_[machine][side].emplace_back();
  *launch.mutable_facts() = model::ToFacts(file.facts);
  model::SetOrigin(file.format, file.facts, launch);
  launch.set_revision(file.revision);
  launch.set_cut_off(file.cut_off);
  model::AppendMeasurements(file.measurements, subjects_, launch);
}

v1::Matrix FileResults::Compare(const BySide<std::string>& sides,
                                const v1::MatrixOptions& options) const {
  Comparison comparison{.history = history_};
  v1::Matrix& heading = comparison.heading;
  heading.mutable_base()->mutable_revision()->set_name(text::ValidUtf8(sides[kBase]));
  heading.mutable_diff()->mutable_revision()->set_name(text::ValidUtf8(sides[kDiff]));
  *heading.mutable_options() = options;
  for (uint32_t id = 1; id <= subjects_.size(); ++id) comparison.subjects[id] = subjects_.Get(id);

  const config::MachineSelector selector = *config::MachineSelector::Parse(options.selector());
  for (const auto& [name, by_side] : by_machine_and_side_) {
    PlatformResults results;
    v1::Machine machine;
    for (const size_t side : {kBase, kDiff}) {
      if (!by_side.contains(sides[side])) continue;
      for (const v1::Launch& launch : by_side.at(sides[side])) {
        results.unpaired.launches[side].push_back(&launch);
        machine.mutable_facts()->MergeFrom(launch.facts());
      }
    }
    machine.set_name(text::ValidUtf8(name));
    if (!selector.Matches(machine)) continue;
    results.platform.set_machine(machine.name());
    if (name.empty()) results.platform.set_machine(machine.facts().host());
    *results.platform.mutable_facts() = machine.facts();
    comparison.platforms.push_back(std::move(results));
  }
  return BuildMatrix(std::move(comparison));
}

std::vector<v1::Matrix> FileResults::CompareWithFirst(const std::vector<std::string>& sides,
                                                      const v1::MatrixOptions& options) const {
  std::vector<v1::Matrix> matrices;
  for (size_t diff = 1; diff < sides.size(); ++diff) {
    matrices.push_back(Compare({sides.front(), sides[diff]}, options));
  }
  return matrices;
}

}  // namespace perflab::analyzer
