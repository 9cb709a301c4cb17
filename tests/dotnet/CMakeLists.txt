perflab_test(dotnet DEPENDS perflab_world PROPERTIES TIMEOUT 1200 COST 500)
