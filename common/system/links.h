// File operations that must not follow a link. MinGW's std::filesystem takes a link for the thing
// that it points to, so its is_symlink, symlink_status, canonical, remove_all and recursive
// iterator all follow it. posix/ and windows/ implement this.
#pragma once

#include <filesystem>
#include <system_error>

namespace perflab::system {

// True for a symbolic link, even one that points nowhere, and for a junction on Windows.
bool IsLink(const std::filesystem::path& path);

// Removes a file or tree if it exists, read-only parts included. Of a link, only the link goes.
std::error_code RemoveWithoutFollowing(const std::filesystem::path& path);

}  // namespace perflab::system
