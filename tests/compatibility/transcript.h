// A transcript holds shell commands, each followed by what a release answered. Today's programs may
// answer more, but not less. docs/compatibility.md describes the file.
#pragma once

#include <string>
#include <vector>

namespace perflab::test {

struct Entry {
  // As in the file: start, stop, run, words, columns, or values with its choice of keys.
  std::string kind;
  std::string command;
  std::vector<std::string> answer;
  std::string comments;  // With the blank lines, as they stand before it.
};

std::vector<Entry> ParseTranscript(const std::string& text);
std::string TranscriptText(const std::vector<Entry>& entries);

// The lines that stand for a command's output in `format`, which only the kind `columns` has.
std::vector<std::string> AnswerOf(const std::string& kind, const std::string& output,
                                  const std::string& format = "");

// What `today` lacks of the entry's answer, one loss a line.
std::vector<std::string> Losses(const Entry& released, const std::vector<std::string>& today);

}  // namespace perflab::test
