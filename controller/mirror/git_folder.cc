#include "controller/mirror/git_folder.h"

#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::controller {
namespace {

// The agent changes every file's ctime, and Windows has no executable bit.
std::string ConfigFor(const std::string& commit) {
  const bool sha256 = git::ObjectFormatOf(commit) == "sha256";
  return absl::StrCat("[core]\n\trepositoryformatversion = ", sha256 ? 1 : 0,
                      "\n\tbare = false\n\tfilemode = false\n\ttrustctime = false\n",
                      sha256 ? "[extensions]\n\tobjectformat = sha256\n" : "");
}

}  // namespace

absl::Status WriteGitFolder(const git::Git& mirror, const std::string& commit,
                            const std::filesystem::path& checkout) {
  const std::filesystem::path folder = checkout / ".git";
  RETURN_IF_ERROR(system::MakeFolder(folder / "objects/pack"));
  RETURN_IF_ERROR(system::MakeFolder(folder / "refs"));
  ASSIGN_OR_RETURN(std::string objects, mirror.Run({"rev-list", commit}));
  ASSIGN_OR_RETURN(const std::string files,
                   mirror.Run({"rev-list", "--objects", "--no-object-names", "--no-walk", commit}));
  ASSIGN_OR_RETURN(const std::string tags,
                   mirror.Run({"for-each-ref", "--merged=" + commit,
                               "--format=%(objectname) %(refname)", "refs/tags"}));
  absl::StrAppend(&objects, "\n", files, "\n");
  RETURN_IF_ERROR(mirror
                      .RunOnText({"pack-objects", "--quiet", "--window=0", "--include-tag",
                                  (folder / "objects/pack/pack").string()},
                                 objects)
                      .status());
  RETURN_IF_ERROR(mirror.WithEnvironment({{"GIT_INDEX_FILE", (folder / "index").string()}})
                      .Run({"read-tree", commit})
                      .status());
  const std::string shallow =
      system::ReadFile(mirror.directory() / "shallow", 64 * system::kMiB).value_or("");
  // An archive has no empty folders.
  for (const auto& [name, bytes] : {std::pair<std::string, std::string>("refs/.keep", "\n"),
                                    {"HEAD", commit + "\n"},
                                    {"config", ConfigFor(commit)},
                                    {"packed-refs", tags.empty() ? "" : tags + "\n"},
                                    {"shallow", shallow}}) {
    if (!bytes.empty()) RETURN_IF_ERROR(system::WriteUsersFile(folder / name, bytes));
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
