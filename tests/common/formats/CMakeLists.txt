perflab_test(formats
  SOURCES
    archive_test.cc bad_input_test.cc benchmarkdotnet_harness_test.cc dotnet_test.cc
    field_reports_test.cc folders_test.cc harness_test.cc history_test.cc plain_csv_test.cc
    outputs_test.cc pattern_test.cc readers_test.cc real_files_test.cc round_trip_test.cc timing_test.cc
  DEPENDS perflab_formats LibArchive::LibArchive)
