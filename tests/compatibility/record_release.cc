// record_release RELEASE_DIR BIN_DIR PROTO_DIR: writes a release's protocol.txt, and its programs'
// answers into its transcripts. record.sh calls it.
#include <iostream>

#include "absl/strings/str_join.h"
#include "tests/compatibility/protocol.h"
#include "tests/compatibility/replay.h"

namespace perflab::test {
namespace {

void RecordAnswers(const std::filesystem::path& file, const std::filesystem::path& programs) {
  std::vector<Entry> entries = ParseTranscript(Contents(file));
  Replay replay(file.parent_path(), programs);
  for (Entry& entry : entries) {
    std::cerr << file.filename().string() << ": " << entry.kind << " " << entry.command << "\n";
    entry.answer = replay.Answer(entry);
    const bool checks_output = entry.kind == "words" || entry.kind.starts_with("values");
    if (checks_output && entry.answer.empty()) throw std::runtime_error("that printed nothing");
  }
  Must(system::WriteFile(file, TranscriptText(entries)));
}

}  // namespace
}  // namespace perflab::test

int main(int count, char** arguments) try {
  namespace test = perflab::test;
  if (count != 4) throw std::runtime_error("give RELEASE_DIR BIN_DIR PROTO_DIR");
  const std::filesystem::path release = std::filesystem::canonical(arguments[1]);
  test::Must(perflab::system::WriteFile(
      release / "protocol.txt", absl::StrJoin(test::ProtocolLines(arguments[3]), "\n") + "\n"));
  for (const char* name : {"usage.txt", "stored.txt", "commands.txt", "routes.txt"})
    test::RecordAnswers(release / name, std::filesystem::canonical(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "record_release: " << error.what() << "\n";
  return 1;
}
