perflab_test(harnesses
  SOURCES catch2_test.cc criterion_test.cc go_test.cc google_benchmark_test.cc jmh_test.cc
          explain_test.cc instructions_test.cc outputs_test.cc pytest_benchmark_test.cc trial.cc
  DEPENDS perflab_world)
