perflab_test(harnesses DEPENDS perflab_world)
