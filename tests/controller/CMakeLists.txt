perflab_test(controller
  SOURCES agent_link_test.cc durability_test.cc interpret_test.cc dotnet_plan_test.cc planning_test.cc
          scheduler_test.cc store_test.cc load_machines_test.cc list_entries_test.cc
  DEPENDS perflab_controller_upkeep)
perflab_test(simulation
  SOURCES simulation.cc simulation_test.cc
  DEPENDS perflab_agent perflab_controller_upkeep)
