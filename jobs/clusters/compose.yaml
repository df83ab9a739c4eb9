# A scheduler, workers and the job on one Docker host. No port is published.
#   VIDEOS=/data/matches OUT=/data/out docker compose -f jobs/clusters/compose.yaml run --rm analyze
# OUT must be writable by user 1000.
x-videoproc: &videoproc
  build: ../..
  image: videoproc
  volumes:
    - ${VIDEOS:?}:/videos:ro
    - ${OUT:?}:/out

services:
  scheduler:
    <<: *videoproc
    entrypoint: [dask, scheduler, --no-dashboard]
    command: []

  worker:
    <<: *videoproc
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    command: []
    environment:
      OPENCV_FOR_THREADS_NUM: "1"
      MALLOC_TRIM_THRESHOLD_: "100000000"
      MALLOC_MMAP_THRESHOLD_: "30000000"
    deploy:
      replicas: ${WORKERS:-4}
    depends_on: [scheduler]

  analyze:
    <<: *videoproc
    command: [analyze, /videos, -o, /out, --scheduler, "tcp://scheduler:8786"]
    depends_on: [worker]
