perflab_library(scheduler
  SOURCES scheduler/dotnet.cc scheduler/fan_out.cc scheduler/inspection.cc
          scheduler/job_state.cc scheduler/methods.cc scheduler/pools.cc scheduler/scheduler.cc
          scheduler/stages.cc scheduler/suite_plan.cc ingest/interpret.cc ingest/launch_output.cc
          ingest/counted_launch.cc revisions/order.cc scheduler/profilers.cc tracking/triage.cc
          ingest/service_launch.cc scheduler/load_pools.cc scheduler/shortfall.cc
          scheduler/suite_plan_parts.cc tracking/listed.cc
  DEPENDS perflab_config perflab_credentials perflab_drivers perflab_profiles perflab_results)
perflab_library(store
  SOURCES store/audit.cc store/records.cc store/store.cc registry/credentials.cc
          registry/machines.cc registry/secrets.cc registry/tokens.cc revisions/mirror.cc
          revisions/revisions.cc revisions/submodules.cc ingest/importer.cc ingest/launches.cc
          dispatch/assignment.cc dispatch/dispatcher.cc dispatch/fleet.cc dispatch/logs.cc
          dispatch/loads.cc
          dispatch/listings.cc dispatch/noise_folder.cc dispatch/paced_jobs.cc revisions/git_folder.cc
          ingest/history_import.cc tracking/alerts.cc tracking/feed.cc tracking/tracked.cc
          tracking/investigations.cc tracking/outbox.cc upkeep/check.cc series/backlog.cc
          series/listing.cc series/point_reader.cc series/point_writer.cc
          revisions/commit_kinds.cc revisions/repository_copy.cc revisions/rolls.cc
          revisions/source_diffs.cc revisions/look_up.cc
  DEPENDS absl::flat_hash_set perflab_git perflab_scheduler)
perflab_library(lab
  SOURCES lab_state.cc store/rocks_engine.cc submit.cc upkeep/backup.cc upkeep/deletion.cc
          store/acknowledged.cc upkeep/metrics.cc upkeep/migration.cc upkeep/salvage.cc
  DEPENDS perflab_store PkgConfig::prometheus RocksDB::rocksdb-shared)
perflab_library(controller
  SOURCES controller.cc services/admin_service.cc services/agents_service.cc
          services/controller_service.cc services/lists.cc services/metrics_service.cc
          services/open_calls.cc services/run_calls.cc services/tracking_service.cc
          services/outbox_service.cc services/series_service.cc services/uploads.cc
          tracking/watcher.cc
  DEPENDS perflab_http perflab_lab perflab_rpc_server)
