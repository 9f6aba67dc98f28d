# A cluster on one machine; docs/deploying.md tells how to start it.
name: plygrid

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  redis:
    <<: *confined
    image: redis:7.2
    user: redis
    # Only the cache's keys expire, so volatile-lru never evicts a job's queue.
    command: redis-server --appendonly yes --save "" --maxmemory 512mb --maxmemory-policy volatile-lru
    volumes: ["redis:/data"]
    networks: [store]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  coordinator:
    <<: *confined
    build: &build {context: .., dockerfile: deploy/Dockerfile}
    command: serve --listen 0.0.0.0:7460 --slots 0 --redis redis://redis:6379 --cache-size 256 --storage /data
    environment:
      PLYGRID_TOKEN: ${PLYGRID_TOKEN:?set it to a secret for clients}
      PLYGRID_WORKER_TOKEN: &worker-token ${PLYGRID_WORKER_TOKEN:?set it to another secret, for workers}
    # There is no TLS, so the port stays on this machine.
    ports: ["127.0.0.1:7460:7460"]
    volumes: ["jobs:/data"]
    tmpfs: [/tmp]
    networks: [default, store]
    depends_on: [redis]
    healthcheck:
      test: [CMD, plygrid, status]
      interval: 10s

  worker:
    <<: *confined
    build: *build
    # Workers share the machine's cores, so each takes one: --scale worker=CORES.
    command: worker --server http://coordinator:7460 --slots 1
    environment:
      PLYGRID_WORKER_TOKEN: *worker-token
    tmpfs: [/tmp]
    depends_on: [coordinator]
    scale: 2

networks:
  # Redis needs no password where only the coordinator can reach it.
  store: {internal: true}

volumes:
  jobs:
  redis:
