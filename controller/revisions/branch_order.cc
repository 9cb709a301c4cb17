#include "controller/revisions/branch_order.h"

#include <algorithm>
#include <map>

#include "common/protocol/time.h"

namespace perflab::controller {

std::vector<v1::Revision> InBranchOrder(std::span<const v1::Revision> revisions,
                                        std::span<const std::string> first_parents,
                                        const std::string& branch) {
  std::map<std::string, const v1::Revision*> unplaced;
  for (const v1::Revision& revision : revisions) unplaced[revision.id()] = &revision;
  std::vector<const v1::Revision*> commits;
  for (const std::string& hash : first_parents) {
    if (const auto node = unplaced.extract(hash)) commits.push_back(node.mapped());
  }
  std::vector<const v1::Revision*> labels;
  for (const auto& [id, revision] : unplaced) {
    if ((revision->has_date() || revision->has_ordinal()) &&
        std::ranges::count(revision->branches(), branch) > 0) {
      labels.push_back(revision);
    }
  }
  const auto date = [](const v1::Revision* revision) {
    return revision->has_date() ? protocol::FromProto(revision->date()) : absl::InfinitePast();
  };
  std::ranges::stable_sort(labels, std::greater<>(), [&](const v1::Revision* revision) {
    return std::pair(date(revision), revision->ordinal());
  });

  std::vector<v1::Revision> ordered;
  auto label = labels.begin();
  for (const v1::Revision* commit : commits) {
    while (label != labels.end() && date(*label) > date(commit)) ordered.push_back(**label++);
    ordered.push_back(*commit);
  }
  while (label != labels.end()) ordered.push_back(**label++);
  return ordered;
}

}  // namespace perflab::controller
