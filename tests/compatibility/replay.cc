#include "tests/compatibility/replay.h"

#include <csignal>

#include "common/text/escape.h"
#include "tests/compatibility/release.h"

namespace perflab::test {

Replay::Replay(std::filesystem::path release, std::filesystem::path programs)
    : release_(std::move(release)), programs_(std::move(programs)) {
  UnpackForUse(release_, world_);
}

std::string Replay::Script(const std::string& command) {
  const std::filesystem::path file = world_ / absl::StrCat(++scripts_, ".sh");
  std::string script =
      absl::StrCat("set -euo pipefail\nRELEASE=", text::EscapeShell(release_.string()), "\nsource ",
                   text::EscapeShell(PERFLAB_SOURCE_DIR "/tests/compatibility/helpers.sh"), "\n");
  if (!programs_.empty())
    absl::StrAppend(&script, "PATH=", text::EscapeShell(programs_.string()), ":$PATH\n");
  Must(system::WriteFile(file, script + command + "\n"));
  return "bash " + text::EscapeShell(file.string());
}

std::vector<std::string> Replay::Answer(const Entry& entry) {
  if (entry.kind == "start") {
    started_.push_back(&world_.Start(Script("exec " + entry.command)));
    return {};
  }
  if (entry.kind == "stop") {
    if (started_.empty()) throw std::runtime_error("nothing was started");
    Background& last = *started_.back();
    started_.pop_back();
    if (last.Stop(SIGTERM) != 0) throw std::runtime_error("it did not stop cleanly: " + last.Log());
    return {};
  }
  if (entry.kind != "columns") return AnswerOf(entry.kind, world_.Shell(Script(entry.command)));
  std::vector<std::string> answer;
  for (const std::string format : {"csv", "json"}) {
    const std::string output = world_.Shell(Script(entry.command + " --format " + format));
    answer.push_back(AnswerOf(entry.kind, output, format).front());
  }
  return answer;
}

std::vector<std::string> Replay::Breaks(const std::vector<Entry>& entries) {
  std::vector<std::string> breaks;
  for (const Entry& entry : entries) {
    std::vector<std::string> losses;
    try {
      losses = Losses(entry, Answer(entry));
    } catch (const std::exception& error) {
      losses = {error.what()};
    }
    for (const std::string& loss : losses) breaks.push_back("`" + entry.command + "`: " + loss);
  }
  return breaks;
}

}  // namespace perflab::test
