#include "controller/mirror/submodule_unrolling.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/git/submodules.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::controller {
namespace {

constexpr size_t kMostRolledCommits = 5000;

struct SubmoduleMove {
  std::string path;
  std::string from;
  std::string to;
};

// The roll's moves of submodules that go forwards, over commits that the mirror has.
absl::StatusOr<std::vector<SubmoduleMove>> MovesOf(const Mirror& mirror, const v1::Revision& roll) {
  ASSIGN_OR_RETURN(const auto before, git::SubmodulesOf(mirror.git(), roll.parents(0)));
  ASSIGN_OR_RETURN(const auto after, git::SubmodulesOf(mirror.git(), roll.id()));
  std::vector<SubmoduleMove> moves;
  for (const git::Submodule& now : after) {
    const auto was = std::ranges::find(before, now.path, &git::Submodule::path);
    if (was != before.end() && was->commit != now.commit &&
        mirror.Precedes(was->commit, now.commit))
      moves.push_back({now.path, was->commit, now.commit});
  }
  return moves;
}

// Writes commits for `git fast-import`. Each has the roll's files, with the submodules before the
// one that it moves at their new commits, and those after it at their old ones.
class RollSteps {
 public:
  RollSteps(const v1::Revision& roll, std::string tree, const std::vector<SubmoduleMove>& moves)
      : roll_(roll), tree_(std::move(tree)), last_(roll.parents(0)) {
    for (const SubmoduleMove& move : moves) links_[move.path] = move.from;
  }

  // `commits` are those after `move.from`, up to `move.to`, with parents first.
  void Add(const SubmoduleMove& move, const std::vector<v1::Revision>& commits) {
    std::map<std::string, std::string> marks;
    for (const v1::Revision& commit : commits) {
      std::vector<std::string> parents;
      for (const std::string& parent : commit.parents()) {
        if (!marks.contains(parent)) marks[parent] = Write(move.path, parent, "before", {last_});
        parents.push_back(marks[parent]);
      }
      if (parents.empty()) parents = {last_};
      marks[commit.id()] = Write(move.path, commit.id(), commit.subject(), parents);
      steps_.back().set_path(text::ValidUtf8(move.path));
      *steps_.back().mutable_commit() = commit;
    }
    last_ = marks[move.to];
    links_[move.path] = move.to;
  }

  // It prints each commit's id.
  const std::string& script() const { return script_; }
  // For each commit in turn. Empty for one that stands for none.
  const std::vector<v1::Unrolled::Step>& steps() const { return steps_; }

 private:
  std::string Write(const std::string& path, const std::string& commit, const std::string& subject,
                    const std::vector<std::string>& parents) {
    steps_.emplace_back();
    std::string mark = absl::StrCat(":", steps_.size());
    const std::string message = absl::StrCat(path, " at ", commit.substr(0, 10), ": ", subject);
    absl::StrAppend(&script_, "commit refs/perflab/rolls/", roll_.id(), "\nmark ", mark,
                    "\ncommitter perflab <> ", roll_.date().seconds(), " +0000\ndata ",
                    message.size(), "\n", message, "\n");
    for (const std::string& parent : parents)
      absl::StrAppend(&script_, &parent == parents.data() ? "from " : "merge ", parent, "\n");
    absl::StrAppend(&script_, "M 040000 ", tree_, " \"\"\n");
    for (const auto& [own, link] : links_) {
      absl::StrAppend(&script_, "M 160000 ", own == path ? commit : link, " \"",
                      absl::StrReplaceAll(own, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}),
                      "\"\n");
    }
    absl::StrAppend(&script_, "\nget-mark ", mark, "\n");
    return mark;
  }

  const v1::Revision& roll_;
  std::string tree_;
  std::string last_;  // A mark or an id.
  std::map<std::string, std::string> links_;
  std::string script_;
  std::vector<v1::Unrolled::Step> steps_;
};

}  // namespace

absl::StatusOr<v1::Unrolled> UnrollSubmodules(const std::string& commit, Mirror& mirror) {
  const std::optional<v1::Revision> roll =
      git::IsFullHash(commit) ? mirror.Find(commit) : std::nullopt;
  if (!roll) return NotFound("the lab has no commit ", text::Quoted(commit));
  v1::Unrolled unrolled;
  if (roll->parents().empty()) return unrolled;
  ASSIGN_OR_RETURN(const std::vector<SubmoduleMove> moves, MovesOf(mirror, *roll));
  ASSIGN_OR_RETURN(std::string tree, mirror.git().Run({"rev-parse", commit + "^{tree}"}));
  RollSteps steps(*roll, std::move(tree), moves);
  for (const SubmoduleMove& move : moves) {
    ASSIGN_OR_RETURN(const auto commits,
                     mirror.Between(move.from, move.to, kMostRolledCommits + 1));
    if (steps.steps().size() + commits.size() > kMostRolledCommits) return unrolled;
    steps.Add(move, commits);
  }
  if (moves.empty()) return unrolled;
  ASSIGN_OR_RETURN(const std::string printed, mirror.Import(steps.script()));
  const std::vector<std::string> ids = git::Lines(printed);
  if (ids.size() != steps.steps().size()) return Failure("git did not make the steps of a roll");
  for (size_t at = 0; at < ids.size(); ++at) {
    if (steps.steps()[at].has_commit()) (*unrolled.mutable_steps())[ids[at]] = steps.steps()[at];
  }
  unrolled.set_last(ids.back());
  return unrolled;
}

}  // namespace perflab::controller
