perflab_library(formats
  SOURCES
    collector.cc document.cc expand.cc folder_rules.cc harness.cc load.cc platform_names.cc read.cc
    reader.cc reconcile.cc units.cc
    harnesses/command_line.cc
    harnesses/google_benchmark.cc
    readers/google_benchmark.cc
    readers/plain_csv.cc
    syntax/csv_table.cc syntax/json.cc syntax/json_parser.cc syntax/numbers.cc syntax/source.cc
  DEPENDS perflab_archive perflab_system perflab_text absl::flat_hash_map absl::flat_hash_set)
target_link_libraries(perflab_formats PRIVATE ICU::uc simdjson::simdjson pugixml::pugixml ${LIBCSV})
