perflab_test(analyzer
  SOURCES error_rates_test.cc matrix_test.cc report_test.cc statistics_test.cc verdict_test.cc
  DEPENDS perflab_report)
