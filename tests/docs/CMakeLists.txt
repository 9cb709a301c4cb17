set(programs ${PROJECT_BINARY_DIR}/bin)

add_test(NAME Docs.TutorialRuns COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.sh ${programs})
add_test(NAME Docs.CommandReferenceIsCurrent
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command-reference.sh ${programs})
add_test(NAME Docs.LinksLeadSomewhere COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/links.py)
set_tests_properties(Docs.TutorialRuns PROPERTIES TIMEOUT 600 COST 400)
