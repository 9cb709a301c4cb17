perflab_test(dotnet SOURCES benchmarkdotnet_test.cc runtimes_test.cc DEPENDS perflab_world
  PROPERTIES TIMEOUT 1200 COST 500)
