// What a results folder holds besides the run that is meant: its logs, and earlier runs.
#pragma once

#include <vector>

#include "formats/files/cross_file_rules.h"

namespace perflab::formats {

// Drops the benchmarks of a harness's console output, or of another secondary format, that a more
// detailed file has too. They are most likely one run, and would count twice.
void DropRedundantOutputs(std::vector<ParsedFile>& files);

// The same within one log, in which another program of the harness may have printed no JSON.
void AddWhatOnlyTheConsoleHas(absl::string_view harness, std::vector<Measurement> console,
                              ParsedFile& file);

// Harnesses that write a file for each benchmark or class never delete one. This warns of those
// that the newest run left as they were.
void WarnOfStaleResults(std::vector<ParsedFile>& files);

}  // namespace perflab::formats
