# Settings go in .env, beside this file. See docs/operations.md.
name: lastro

x-lastro: &lastro
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://lastro@postgres/lastro
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis/0
  volumes:
    - data:/data # the files, the secret key and the model process's socket
    - models:/models
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *lastro
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://localhost:8000/healthz', timeout=5)"]
      interval: 15s
      start_period: 15m # the first start downloads the models
  worker:
    <<: *lastro
    command: [worker]
  beat:
    <<: *lastro
    command: [beat]
  models:
    <<: *lastro
    command: [models]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command:
      - postgres
      - --max_connections=200 # enough for two web processes
      - --shared_buffers=512MB
      - --random_page_cost=1.1
      - --jit=off
      - --client_connection_check_interval=500
      - --log_min_error_statement=panic # statements and details hold the text of documents
      - --log_error_verbosity=terse
    shm_size: 512mb
    environment:
      POSTGRES_USER: lastro
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lastro]
      interval: 5s
      start_period: 1m
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""] # pending work is in PostgreSQL, and is queued again from there
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
  neo4j:
    image: neo4j:5
    profiles: [graph]
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:-}
    volumes: ["neo4j:/data"]

volumes:
  data:
  models:
  postgres:
  neo4j:
