#include "common/archive/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/archive/streaming.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "common/system/os.h"
#include "common/text/escape.h"

namespace perflab::archive {
namespace {

namespace fs = std::filesystem;

using Handle = std::unique_ptr<::archive, decltype(&archive_free)>;
using Entry = std::unique_ptr<archive_entry, decltype(&archive_entry_free)>;

constexpr size_t kChunkBytes = size_t{64} << 10U;
constexpr int64_t kTarBlockBytes = 512;

// libarchive converts member names to the thread's locale, and loses those that "C" cannot spell.
constexpr auto kUseUtf8Names = system::UseUtf8Locale;

#ifdef _WIN32
// There it would take names for text in an MS-DOS code page, and only its wide calls keep them
// whole.
constexpr const char* kNameOptions = "hdrcharset=UTF-8";
constexpr auto kOpenFile = archive_read_open_filename_w;
constexpr auto kPathOf = archive_entry_pathname_w;
constexpr auto kSetPath = archive_entry_copy_pathname_w;
constexpr auto kHardLinkOf = archive_entry_hardlink_w;
constexpr auto kSetHardLink = archive_entry_copy_hardlink_w;
#else
constexpr const char* kNameOptions = "";
constexpr auto kOpenFile = archive_read_open_filename;
constexpr auto kPathOf = archive_entry_pathname;
constexpr auto kSetPath = archive_entry_copy_pathname;
constexpr auto kHardLinkOf = archive_entry_hardlink;
constexpr auto kSetHardLink = archive_entry_copy_hardlink;
#endif

std::string CauseOf(const Handle& handle) {
  const char* cause = archive_error_string(handle.get());
  return cause == nullptr ? "no reason given" : text::Printable(cause);
}

absl::Status Damaged(absl::string_view cause) {
  return BadInput("the archive is cut off or damaged (", cause, "); pack or copy it again");
}

absl::Status OverLimit(uint64_t limit) {
  return BadInput("holds more than the limit of ", (limit + system::kMiB - 1) / system::kMiB,
                  " MiB");
}

Handle NewReader() {
  Handle reader(archive_read_new(), archive_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  // The streaming reader would take a zip that has lost its end for a whole one.
  archive_read_support_format_zip_seekable(reader.get());
  archive_read_set_options(reader.get(), kNameOptions);
  return reader;
}

bool HasFormat(const Handle& reader, int format) {
  return (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == format;
}

absl::Status ForEachMember(const Handle& reader,
                           absl::FunctionRef<absl::Status(archive_entry*)> visit) {
  uint64_t declared = 0;
  for (uint64_t count = 0; count <= kMaxMembers; ++count) {
    archive_entry* member = nullptr;
    const int code = archive_read_next_header(reader.get(), &member);
    if (code == ARCHIVE_EOF) {
      // libarchive accepts a tar file that stops between two members.
      const int64_t end_mark =
          archive_filter_bytes(reader.get(), 0) - archive_read_header_position(reader.get());
      const bool cut = HasFormat(reader, ARCHIVE_FORMAT_TAR) && end_mark < kTarBlockBytes;
      return cut ? Damaged("no end mark") : absl::OkStatus();
    }
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return Damaged(CauseOf(reader));
    declared += static_cast<uint64_t>(archive_entry_size(member));
    if (declared > kMaxStreamedBytes) return OverLimit(kMaxStreamedBytes);
    RETURN_IF_ERROR(visit(member));
  }
  return BadInput("holds more than the limit of ", kMaxMembers, " files");
}

absl::Status ForEachChunk(const Handle& reader,
                          absl::FunctionRef<absl::Status(absl::string_view)> take) {
  std::array<char, kChunkBytes> chunk;
  while (true) {
    const la_ssize_t count = archive_read_data(reader.get(), chunk.data(), chunk.size());
    if (count == 0) return absl::OkStatus();
    if (count < 0) return Damaged(CauseOf(reader));
    RETURN_IF_ERROR(take({chunk.data(), static_cast<size_t>(count)}));
  }
}

// `used` bytes of `limit` are taken already.
absl::StatusOr<std::string> ReadMember(const Handle& reader, archive_entry* member, uint64_t used,
                                       uint64_t limit) {
  if (archive_entry_is_encrypted(member) != 0) return BadInput("is encrypted; unpack it first");
  if (static_cast<uint64_t>(archive_entry_size(member)) > limit - used) return OverLimit(limit);
  std::string bytes;
  RETURN_IF_ERROR(ForEachChunk(reader, [&](absl::string_view chunk) {
    if (bytes.size() + chunk.size() > limit - used) return OverLimit(limit);
    bytes.append(chunk.data(), chunk.size());
    return absl::OkStatus();
  }));
  return bytes;
}

// A member's path without "." and empty parts.
absl::StatusOr<std::string> ContainedPath(const fs::path::value_type* name) {
  if (name == nullptr) return Damaged("a member has no readable name");
  const std::string written = fs::path(name).string();
  std::vector<absl::string_view> parts = absl::StrSplit(written, '/', absl::SkipEmpty());
  // As a path too, since Windows has drives and a second separator.
  const fs::path native = text::ValidUtf8(written);
  if (native.has_root_path() || std::ranges::count(native, fs::path("..")) > 0) {
    return BadInput("the member ", text::Quoted(written),
                    " points outside the archive's folder; pack it again with relative paths");
  }
  std::erase(parts, ".");
  return absl::StrJoin(parts, "/");
}

absl::Status ExtractMember(const Handle& reader, archive_entry* member, const fs::path& root,
                           const Handle& disk) {
  ASSIGN_OR_RETURN(const std::string path, ContainedPath(kPathOf(member)));
  if (path.empty()) return absl::OkStatus();
  kSetPath(member, (root / path).c_str());
  const auto type = archive_entry_filetype(member);
  if (kHardLinkOf(member) != nullptr) {
    ASSIGN_OR_RETURN(const std::string target, ContainedPath(kHardLinkOf(member)));
    kSetHardLink(member, (root / target).c_str());
  } else if (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) {
    return BadInput("the member ", text::Quoted(path), " is not a file, folder or link");
  }
  archive_entry_set_perm(member, archive_entry_perm(member) & 0777U);
  if (archive_read_extract2(reader.get(), member, disk.get()) == ARCHIVE_OK) return {};
  return BadInput("cannot unpack ", text::Quoted(path), ": ", CauseOf(reader));
}

absl::StatusOr<std::vector<fs::path>> RegularFilesUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    std::error_code vanished;
    if (system::IsLink(at->path())) {
      at.disable_recursion_pending();
    } else if (at->is_regular_file(vanished)) {
      files.push_back(at->path());
    }
  }
  if (error) return BadInput(folder.string(), ": ", error.message());
  std::ranges::sort(files);
  return files;
}

la_ssize_t AppendTo(::archive* /*writer*/, void* tar, const void* bytes, size_t size) {
  static_cast<std::string*>(tar)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

bool IsArchive(absl::string_view bytes) {
  constexpr size_t kTarMagicAt = 257;
  const absl::string_view tar_magic = absl::ClippedSubstr(bytes, kTarMagicAt, 8);
  return absl::StartsWith(bytes, "\x1f\x8b") || absl::StartsWith(bytes, "PK\3\4") ||
         absl::StartsWith(bytes, "PK\5\6") ||
         (absl::StartsWith(tar_magic, "ustar") && absl::StrContains(tar_magic, '\0'));
}

absl::StatusOr<std::vector<File>> Unpack(const File& archive, uint64_t limit) {
  return UnpackMatching(archive, limit, [](absl::string_view) { return true; });
}

absl::StatusOr<std::vector<File>> UnpackMatching(const File& archive, uint64_t limit,
                                                 bool (*wanted)(absl::string_view path)) {
  const auto names = kUseUtf8Names();
  const Handle reader = NewReader();
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  if (archive_read_open_memory(reader.get(), archive.bytes.data(), archive.bytes.size()) != 0) {
    return WithContext(archive.path, Damaged(CauseOf(reader)));
  }
  std::vector<File> files;
  uint64_t total = 0;
  const absl::Status status = ForEachMember(reader, [&](archive_entry* member) -> absl::Status {
    if (HasFormat(reader, ARCHIVE_FORMAT_RAW)) {
      if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) return Damaged("no index");
      files.push_back({std::string(absl::StripSuffix(archive.path, ".gz"))});
    } else {
      ASSIGN_OR_RETURN(const std::string path, ContainedPath(kPathOf(member)));
      if (archive_entry_filetype(member) != AE_IFREG || !wanted(path)) return absl::OkStatus();
      files.push_back({absl::StrCat(archive.path, "/", text::ValidUtf8(path))});
      files.back().modified = archive_entry_mtime(member);
    }
    ASSIGN_OR_RETURN(files.back().bytes, ReadMember(reader, member, total, limit));
    total += files.back().bytes.size();
    return absl::OkStatus();
  });
  RETURN_IF_ERROR(WithContext(archive.path, status));
  return files;
}

absl::Status ForEachFile(const fs::path& archive, uint64_t limit,
                         absl::FunctionRef<bool(absl::string_view path)> wanted,
                         absl::FunctionRef<absl::Status(File)> take) {
  const std::string name = text::ValidUtf8(archive.generic_string());
  const auto names = kUseUtf8Names();
  const Handle reader = NewReader();
  if (kOpenFile(reader.get(), archive.c_str(), kChunkBytes) != ARCHIVE_OK)
    return WithContext(name, Damaged(CauseOf(reader)));
  absl::Status taken;  // Kept apart, since its errors name their file already.
  const absl::Status status = ForEachMember(reader, [&](archive_entry* member) -> absl::Status {
    ASSIGN_OR_RETURN(const std::string path, ContainedPath(kPathOf(member)));
    if (archive_entry_filetype(member) != AE_IFREG || !wanted(path)) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::string bytes, ReadMember(reader, member, 0, limit));
    taken = take({absl::StrCat(name, "/", text::ValidUtf8(path)), std::move(bytes),
                  archive_entry_mtime(member)});
    return taken;
  });
  return taken.ok() ? WithContext(name, status) : taken;
}

absl::StatusOr<std::string> PackFolder(const fs::path& folder, uint64_t limit) {
  ASSIGN_OR_RETURN(const std::vector<fs::path> files, RegularFilesUnder(folder));
  const auto names = kUseUtf8Names();
  std::string tar;
  const Handle writer(archive_write_new(), archive_free);
  archive_write_set_format_gnutar(writer.get());
  archive_write_set_options(writer.get(), kNameOptions);
  archive_write_set_bytes_per_block(writer.get(), 0);
  bool written = archive_write_open(writer.get(), &tar, nullptr, AppendTo, nullptr) == ARCHIVE_OK;
  for (const fs::path& file : files) {
    ASSIGN_OR_RETURN(const std::string bytes, system::ReadFile(file, limit));
    const Entry member(archive_entry_new(), archive_entry_free);
    kSetPath(member.get(), fs::path(file.lexically_relative(folder).generic_string()).c_str());
    archive_entry_set_mode(member.get(), AE_IFREG | 0644U);
    archive_entry_set_size(member.get(), static_cast<la_int64_t>(bytes.size()));
    written = written && archive_write_header(writer.get(), member.get()) >= ARCHIVE_WARN &&
              archive_write_data(writer.get(), bytes.data(), bytes.size()) >= 0;
    if (tar.size() > limit) break;
  }
  if (!written || archive_write_close(writer.get()) != ARCHIVE_OK) {
    return Failure("cannot pack ", folder.string(), ": ", CauseOf(writer));
  }
  if (tar.size() > limit) return WithContext(folder.string(), OverLimit(limit));
  return tar;
}

absl::Status ExtractTree(const fs::path& archive, const fs::path& into) {
  // Links are refused anywhere in a member's path, so the root's own must be resolved first.
  std::error_code error;
  const fs::path root = fs::canonical(into, error);
  if (error) return BadInput(into.string(), ": ", error.message());

  const auto names = kUseUtf8Names();
  const Handle reader = NewReader();
  if (kOpenFile(reader.get(), archive.c_str(), kChunkBytes) != ARCHIVE_OK) {
    return BadInput(archive.string(), ": ", CauseOf(reader));
  }
  // Files get the present time, so that a build beside older outputs sees them as new.
  const Handle disk(archive_write_disk_new(), archive_free);
  archive_write_disk_set_options(disk.get(), ARCHIVE_EXTRACT_PERM |
                                                 ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                                 ARCHIVE_EXTRACT_SECURE_NODOTDOT);
  RETURN_IF_ERROR(WithContext(archive.string(), ForEachMember(reader, [&](archive_entry* member) {
                                return ExtractMember(reader, member, root, disk);
                              })));
  if (archive_write_close(disk.get()) == ARCHIVE_OK) return absl::OkStatus();
  return Failure("cannot unpack ", archive.string(), ": ", CauseOf(disk));
}

}  // namespace perflab::archive
