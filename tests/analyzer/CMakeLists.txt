perflab_test(analyzer
  SOURCES alert_rates_test.cc alert_report_test.cc alerts_test.cc detect_test.cc error_rates_test.cc
          matrix_test.cc report_test.cc statistics_test.cc verdict_test.cc
  DEPENDS perflab_report)
