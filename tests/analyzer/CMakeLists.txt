add_library(perflab_recorded_lab STATIC recorded_lab.cc recorded_launches.cc)
target_link_libraries(perflab_recorded_lab PUBLIC perflab_pacing perflab_report perflab_test_support)

perflab_test(analyzer
  SOURCES alert_rates_test.cc alert_report_test.cc alerts_test.cc confirmation_test.cc
          detect_test.cc error_rates_test.cc evidence_test.cc investigate_test.cc matrix_test.cc
          launch_spread_test.cc profiles_test.cc sides_test.cc sizes_test.cc release_test.cc
          pacer_test.cc report_test.cc statistics_test.cc verdict_test.cc windows_test.cc
          alert_matrix_test.cc trend_test.cc
  DEPENDS perflab_recorded_lab perflab_release perflab_store)
perflab_test(hosts SOURCES run_command_test.cc DEPENDS perflab_hosts)
