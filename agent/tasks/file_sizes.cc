#include "agent/tasks/file_sizes.h"

#include <map>
#include <utility>

#include "common/status/status.h"
#include "common/system/links.h"
#include "common/text/escape.h"
#include "common/text/glob.h"

namespace perflab::agent {
namespace {

namespace fs = std::filesystem;

using BytesByPath = std::map<fs::path, uint64_t>;

// * and ? match within one part of the path, and no name that starts with a dot, as in a shell.
std::vector<fs::path> PathsMatching(const fs::path& root, const fs::path& pattern) {
  std::vector<fs::path> found = {root};
  std::error_code absent;
  for (const fs::path& part : pattern) {
    const std::string glob = part.string();
    for (const fs::path& folder : std::exchange(found, {})) {
      if (glob.find_first_of("*?") == std::string::npos) {
        if (fs::exists(folder / part, absent)) found.push_back(folder / part);
        continue;
      }
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        const std::string name = entry.path().filename().string();
        if (text::GlobMatches(glob, name) && name.starts_with('.') == glob.starts_with('.'))
          found.push_back(entry.path());
      }
    }
  }
  return found;
}

// A link inside a folder is not followed, and each file counts once.
absl::StatusOr<BytesByPath> FilesAt(const fs::path& root, const fs::path& pattern,
                                    const std::optional<JobUser>& user) {
  BytesByPath files;
  try {
    for (const fs::path& match : PathsMatching(root, pattern)) {
      const fs::path real = fs::canonical(match);
      // Otherwise a link could reveal the agent's own files.
      if (user && !IsOwnedBy(*user, real)) return BadInput("it is not the build's own");
      if (!fs::is_directory(real)) {
        files[real] = fs::file_size(real);
        continue;
      }
      for (fs::recursive_directory_iterator entry(real); entry != fs::end(entry); ++entry) {
        if (system::IsLink(*entry)) {
          entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
          files[*entry] = entry->file_size();
        }
      }
    }
  } catch (const fs::filesystem_error& error) {
    return BadInput("cannot read ", error.path1().filename().string(), ": ",
                    error.code().message());
  }
  if (files.empty()) return BadInput("there is no such file after the build");
  return files;
}

}  // namespace

TaskOutcome MeasureSizes(const v1::Task& task, const TaskContext& context) {
  TaskOutcome outcome;
  const fs::path checkout = context.workspace / task.directory();
  // Relative, so that a * or ? in the workspace's own path is not taken for a pattern.
  command::PlaceholderValues values = ValuesOf(task, context);
  for (const auto& [name, folder] : task.folders()) values[name] = {"../" + folder};
  for (const std::string& path : task.sizes()) {
    v1::Size& size = *outcome.result.add_sizes();
    const auto files = FilesAt(checkout, command::ExpandText(path, values), context.user);
    if (!files.ok()) {
      size.set_failure(text::ValidUtf8(files.status().message()));
      continue;
    }
    for (const auto& [file, bytes] : *files) {
      size.set_bytes(size.bytes() + bytes);
      if (task.collect() == v1::Task::COLLECT_UNSPECIFIED) continue;
      absl::StrAppend(&outcome.collected, bytes, " ",
                      text::Printable(file.lexically_relative(checkout).generic_string()), "\n");
    }
  }
  return outcome;
}

}  // namespace perflab::agent
