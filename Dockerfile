# Two images: `--target agent`, and `--target server` for the controller, analyzers and client
# commands. See docs/guides/deploy-to-a-cluster.md.

FROM debian:bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates
WORKDIR /source
COPY . .
RUN ./dev package

FROM debian:bookworm-slim AS base
RUN --mount=from=build,source=/source/build/packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tini /packages/perflab-agent_*.deb \
    && rm -rf /var/lib/apt/lists/*
RUN groupadd --gid 10001 perflab && useradd --uid 10001 --gid 10001 --create-home perflab

FROM base AS agent
RUN install -d -o perflab -g perflab /var/lib/perflab-agent
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# tini reaps orphans, which the first process of a container inherits.
ENTRYPOINT ["tini", "--", "perflab-agent"]
CMD ["--data", "/var/lib/perflab-agent"]

FROM base AS server
RUN --mount=from=build,source=/source/build/packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends openssh-client /packages/perflab_*.deb \
    && rm -rf /var/lib/apt/lists/*
RUN install -d -o perflab -g perflab /var/lib/perflab /var/backups/perflab
USER 10001:10001
EXPOSE 7455 7456 7457 7458
ENTRYPOINT ["tini", "--", "perflab"]
CMD ["controller", "--data", "/var/lib/perflab/lab"]
