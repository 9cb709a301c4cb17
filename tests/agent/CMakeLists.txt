perflab_test(agent SOURCES agent_test.cc facts_test.cc DEPENDS perflab_agent_work)
