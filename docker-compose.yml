# Copy .env.example to .env and fill it in, then `docker compose up -d`. See docs/deployment.md.
name: adlbench

# A variable with no value is passed on from .env, if it is set there.
x-worker-environment: &worker-environment
  DATABASE_URL: postgres://adlbench:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/adlbench
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  ADLBENCH_S3_BUCKET:
  ADLBENCH_S3_ENDPOINT:
  ADLBENCH_S3_REGION:
  ADLBENCH_S3_ACCESS_KEY:
  ADLBENCH_S3_SECRET_KEY:
  ADLBENCH_JOB_SECONDS:
  ADLBENCH_WORKER_MEMORY_MB:
  ADLBENCH_USER_STORAGE_MB:
  ADLBENCH_USER_JOBS:
  ADLBENCH_LOG_LEVEL:

x-site-environment: &site-environment
  <<: *worker-environment
  ADLBENCH_SECRET_KEY: ${ADLBENCH_SECRET_KEY:?set it in .env}
  ADLBENCH_URL:
  ADLBENCH_HOSTS:
  ADLBENCH_PROXIES:
  ADLBENCH_REQUESTS_PER_MINUTE:
  ADLBENCH_SIGNUP:
  ADLBENCH_EMAIL_FROM:
  EMAIL_URL:

x-lasting: &lasting
  restart: unless-stopped
  logging:
    driver: local # which rotates

x-app: &app
  <<: *lasting
  build: .
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - data:/data
    - /tmp # on disk, since uploads of 2 GB pass through it
  environment: *worker-environment
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-pulse: &pulse
  test: [CMD-SHELL, "find /tmp/pulse -mmin -0.5 | grep -q ."]
  interval: 10s
  start_period: 3m # kernels are compiled anew on another kind of processor than the image's

services:
  site:
    <<: *app
    command: adlbench web --host 0.0.0.0 --port 8000
    environment: *site-environment
    ports: ["${ADLBENCH_LISTEN:-127.0.0.1:8000}:8000"]
    stop_grace_period: 25s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client, sys; web = http.client.HTTPConnection('127.0.0.1:8000');
          web.request('GET', '/health/ready'); sys.exit(web.getresponse().status != 200)
      interval: 10s
      timeout: 10s
      start_period: 1m

  worker:
    <<: *app
    command: adlbench work --training 1 --imports 0 --pulse /tmp/pulse
    deploy:
      replicas: ${ADLBENCH_WORKERS:-2}
    healthcheck: *pulse

  importer:
    <<: *app
    command: adlbench work --training 0 --imports 1 --pulse /tmp/pulse
    healthcheck: *pulse

  sweep:
    <<: *app
    command: adlbench sweep --pulse /tmp/pulse
    healthcheck: *pulse

  migrate:
    <<: *app
    command: adlbench migrate
    environment: *site-environment
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  postgres:
    <<: *lasting
    image: postgres:17
    command: postgres -h 0.0.0.0 -p 5432 -c max_connections=300
    environment:
      POSTGRES_USER: adlbench
      POSTGRES_DB: adlbench
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD-SHELL, "pg_isready -q -h 127.0.0.1 -p 5432 -U adlbench"]
      interval: 5s
      start_period: 1m

  redis:
    <<: *lasting
    image: redis:7.2
    command: >-
      redis-server --bind 0.0.0.0 --port 6379 --requirepass ${REDIS_PASSWORD:?set it in .env}
      --dir /data --appendonly yes --maxmemory-policy noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli -h 127.0.0.1 -p 6379 ping | grep -q PONG"]
      interval: 5s
      start_period: 30s

volumes:
  data:
  postgres:
  redis:
