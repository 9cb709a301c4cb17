perflab_library(scheduler
  SOURCES scheduler/fan_out.cc scheduler/job_state.cc scheduler/scheduler.cc scheduler/stages.cc
          scheduler/suite_plan.cc ingest/interpret.cc revisions/order.cc
  DEPENDS perflab_config perflab_credentials perflab_results)
perflab_library(store
  SOURCES store/records.cc store/store.cc registry/credentials.cc registry/machines.cc
          revisions/mirror.cc revisions/revisions.cc ingest/importer.cc ingest/launches.cc
          dispatch/assignment.cc dispatch/dispatcher.cc dispatch/logs.cc
  DEPENDS perflab_git perflab_scheduler RocksDB::rocksdb-shared)
perflab_library(controller
  SOURCES controller.cc services/agents_service.cc services/controller_service.cc services/lists.cc
          services/run_calls.cc services/uploads.cc
  DEPENDS perflab_rpc_server perflab_store)
