perflab_library(statistics
  SOURCES statistics/describe.cc statistics/distributions.cc statistics/shift.cc
  DEPENDS Boost::headers)
perflab_library(matrix
  SOURCES matrix/build.cc matrix/distribution.cc matrix/evidence.cc matrix/from_files.cc
          matrix/from_lab.cc matrix/options.cc matrix/platform_cells.cc matrix/results_comparer.cc
          matrix/row_index.cc matrix/scope.cc matrix/verdict.cc
  DEPENDS perflab_config perflab_results perflab_statistics)
perflab_library(report
  SOURCES report/cell_text.cc report/histogram.cc report/joined.cc report/records.cc
          report/tables.cc report/top.cc report/totals.cc
  DEPENDS perflab_matrix perflab_output)
if(PERFLAB_BUILD_SERVER)
  perflab_library(analyzer
    SOURCES analyzer.cc lab_reader.cc service.cc
    DEPENDS perflab_matrix perflab_rpc_server)
endif()
