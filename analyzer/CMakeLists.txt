perflab_library(statistics
  SOURCES statistics/describe.cc statistics/distributions.cc statistics/shift.cc
          statistics/adaptive_modes.cc statistics/launch_spread.cc statistics/welch.cc
  DEPENDS Boost::headers absl::inlined_vector)
perflab_library(detect
  SOURCES detect/creep.cc detect/noise.cc detect/propose.cc detect/steps.cc
  DEPENDS perflab_statistics)
# At -O2, GCC 12 vectorises none of their loops.
foreach(library perflab_detect perflab_statistics)
  target_compile_options(${library} PRIVATE -ftree-vectorize -fno-math-errno -fno-trapping-math)
endforeach()
perflab_library(matrix
  SOURCES matrix/build.cc matrix/distribution.cc matrix/evidence.cc matrix/from_files.cc
          matrix/from_lab.cc matrix/options.cc matrix/platform_cells.cc matrix/results_comparer.cc
          matrix/referee.cc matrix/row_index.cc matrix/scope.cc matrix/verdict.cc
          matrix/differences.cc matrix/gate.cc matrix/launch_spreads.cc matrix/notes.cc
          matrix/mean.cc matrix/same_benchmark.cc matrix/unified_subjects.cc matrix/of_alert.cc
  DEPENDS perflab_config perflab_results perflab_statistics absl::flat_hash_map)
perflab_library(pacing
  SOURCES pacing/benchmark_rounds.cc pacing/forecast.cc pacing/method_choice.cc pacing/pacer.cc
          pacing/stopping_rule.cc pacing/validity.cc
  DEPENDS perflab_matrix)
perflab_library(alerts
  SOURCES alerts/branch_detection.cc alerts/claims.cc alerts/pinned.cc alerts/recovery.cc
          alerts/finding.cc alerts/groups.cc alerts/reach.cc alerts/reconcile.cc alerts/shifts.cc
          alerts/silence.cc alerts/survey.cc history/floors.cc history/query.cc history/results.cc
          alerts/window.cc history/series_reader.cc history/trend.cc
  DEPENDS perflab_detect perflab_matrix perflab_output)
perflab_library(investigate
  SOURCES evidence/cause.cc evidence/code_changes.cc evidence/collect.cc evidence/inspector.cc
          evidence/excerpts.cc evidence/growth.cc
          evidence/inspected.cc evidence/listing.cc evidence/machine_code.cc evidence/managed.cc
          evidence/profiling.cc evidence/renames.cc evidence/sources.cc evidence/summary.cc
          evidence/timings.cc evidence/server_profiles.cc evidence/sizes.cc
          investigate/inquiry.cc investigate/sweep.cc
          investigate/bisect.cc investigate/confirmation.cc
          investigate/explain.cc investigate/investigate.cc investigate/narrowing.cc
          investigate/odds.cc investigate/outcome.cc investigate/series_prober.cc
          investigate/verdicts.cc
  DEPENDS perflab_alerts perflab_profiles re2::re2 nlohmann_json::nlohmann_json)
perflab_library(report
  SOURCES report/alert.cc report/alert_series.cc report/calibration.cc
          report/cell_text.cc report/histogram.cc
          report/joined.cc report/plot.cc report/records.cc report/tables.cc report/top.cc
          report/graph.cc report/investigation.cc report/totals.cc report/evidence.cc
  DEPENDS perflab_credentials perflab_investigate)
perflab_library(release
  SOURCES release/alerts.cc release/details.cc release/first_page.cc release/grouping.cc
          release/report.cc release/sides.cc release/where.cc release/wording.cc release/writing.cc
  DEPENDS perflab_report)
perflab_library(pages
  SOURCES web/heat_map.cc web/standalone.cc
  DEPENDS perflab_assets perflab_credentials perflab_report)
if(PERFLAB_BUILD_SERVER)
  perflab_library(hosts
    SOURCES hosts/github.cc hosts/gitlab.cc hosts/markdown.cc hosts/rest_client.cc
            hosts/run_command.cc
    DEPENDS perflab_config perflab_http nlohmann_json::nlohmann_json)
  perflab_library(analyzer
    SOURCES analyzer.cc lab_reader.cc service.cc outlets/issues.cc
            outlets/replies.cc outlets/requests.cc outlets/standing.cc
            outlets/pull_requests.cc outlets/webhook.cc tracker/detection.cc tracker/lab.cc
            tracker/experiments.cc tracker/investigator.cc tracker/library.cc tracker/tracker.cc
            outlets/delivery.cc outlets/host_outlet.cc tracker/health.cc tracker/stored_alerts.cc
            tracker/worker.cc
            web/documents.cc web/matrix_documents.cc web/gateway.cc
            web/replies.cc web/sign_in.cc web/site.cc web/upload.cc
    DEPENDS perflab_git perflab_hosts perflab_pacing perflab_pages perflab_rpc_server)
endif()
