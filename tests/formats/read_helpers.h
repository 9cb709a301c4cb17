// Short ways for the tests of formats to make inputs, read them and look at the results.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "formats/files/load_paths.h"
#include "formats/files/read.h"
#include "tests/support/testing.h"

namespace perflab::formats {

using Launches = std::vector<std::vector<double>>;
using test::ErrorOf;
using test::Must;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// Reads `bytes` as the file "in".
inline absl::StatusOr<ResultSet> TryText(absl::string_view bytes, absl::string_view format = "") {
  return Read({{{"in", std::string(bytes)}}}, format);
}
inline ResultSet ReadText(absl::string_view bytes) { return Must(TryText(bytes)); }

inline absl::StatusOr<ResultSet> TryPaths(const std::vector<std::filesystem::path>& paths) {
  ASSIGN_OR_RETURN(std::vector<Input> inputs, LoadPaths(paths));
  return Read(std::move(inputs));
}
inline ResultSet ReadPath(const std::filesystem::path& path) { return Must(TryPaths({path})); }

// A small file of each format is among the fuzzers' starting inputs.
inline std::string Example(const std::string& name) {
  return test::Contents(std::filesystem::path(PERFLAB_SOURCE_DIR) / "tests/fuzz/corpus/read" /
                        name);
}

inline std::vector<Measurement> MeasurementsOf(const ResultSet& result_set) {
  std::vector<Measurement> all;
  for (const ResultFile& file : result_set.files) {
    all.insert(all.end(), file.results.measurements.begin(), file.results.measurements.end());
  }
  return all;
}

inline std::vector<std::string> NamesOf(const ResultSet& result_set) {
  std::vector<std::string> names;
  for (const Measurement& measurement : MeasurementsOf(result_set)) {
    if (names.empty() || names.back() != measurement.benchmark)
      names.push_back(measurement.benchmark);
  }
  return names;
}

inline Measurement Get(const ResultSet& result_set, absl::string_view benchmark,
                       absl::string_view metric = kTime) {
  for (const Measurement& measurement : MeasurementsOf(result_set)) {
    if (measurement.benchmark == benchmark && measurement.metric == metric) return measurement;
  }
  throw std::runtime_error(absl::StrCat("no ", metric, " of ", benchmark, " among ",
                                        ::testing::PrintToString(NamesOf(result_set))));
}

// For text of at most three bytes a character.
inline std::string Utf16(absl::string_view utf8, bool big_endian = false) {
  std::string bytes;
  const auto append = [&](unsigned unit) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  };
  append(0xFEFF);
  for (size_t at = 0; at < utf8.size();) {
    unsigned unit = static_cast<unsigned char>(utf8[at++]);
    if (unit >= 0x80) {
      int more = unit >= 0xE0 ? 2 : 1;
      for (unit &= 0x1FU; more > 0; --more)
        unit = unit << 6U | (static_cast<unsigned char>(utf8[at++]) & 0x3FU);
    }
    append(unit);
  }
  return bytes;
}

struct Member {
  std::string path;
  std::string bytes;
  unsigned mode = AE_IFREG | 0644U;
  std::string symlink;
  std::string hardlink;
};

enum class Packing : uint8_t { kTar, kTarGzip, kZip, kGzip };

// Packs anything, even what archive::PackFolder never would.
inline std::string Pack(Packing packing, const std::vector<Member>& members) {
  ::archive* writer = archive_write_new();
  const bool tar = packing == Packing::kTar || packing == Packing::kTarGzip;
  archive_write_set_format_by_name(writer, tar                        ? "gnutar"
                                           : packing == Packing::kZip ? "zip"
                                                                      : "raw");
  if (packing == Packing::kTarGzip || packing == Packing::kGzip)
    archive_write_add_filter_gzip(writer);
  archive_write_set_bytes_per_block(writer, 0);
  std::string packed;
  const auto append = [](::archive*, void* out, const void* bytes, size_t size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &packed, nullptr, append, nullptr);
  for (const Member& member : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, member.path.c_str());
    archive_entry_set_mode(entry, member.symlink.empty() ? member.mode : AE_IFLNK | 0777U);
    archive_entry_set_size(entry, static_cast<la_int64_t>(member.bytes.size()));
    if (!member.symlink.empty()) archive_entry_set_symlink(entry, member.symlink.c_str());
    if (!member.hardlink.empty()) archive_entry_set_hardlink(entry, member.hardlink.c_str());
    archive_write_header(writer, entry);
    archive_write_data(writer, member.bytes.data(), member.bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return packed;
}

}  // namespace perflab::formats
