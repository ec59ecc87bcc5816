# Tagvine on PostgreSQL, Redis and S3, with no shared disk. Settings come from .env: see docs/deployment.md.
x-tagvine: &tagvine
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://tagvine:${POSTGRES_PASSWORD:?}@postgres/tagvine
    REDIS_URL: redis://redis/0
    TAGVINE_SECRET_KEY: ${TAGVINE_SECRET_KEY:?}
    TAGVINE_S3_BUCKET: ${TAGVINE_S3_BUCKET:?}
  init: true
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}

services:
  migrate:
    <<: *tagvine
    command: migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
  web:
    <<: *tagvine
    command: serve --host 0.0.0.0 --processes 2
    ports: ["127.0.0.1:8000:8000"]
  quick:
    <<: *tagvine
    command: worker quick
  slow:
    <<: *tagvine
    command: worker slow
  video:
    <<: *tagvine
    command: worker video
  scheduler:
    <<: *tagvine
    command: scheduler

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: tagvine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tagvine
      interval: 2s
      retries: 30
    restart: unless-stopped
  redis:
    image: redis:7
    command: redis-server --save ""
    restart: unless-stopped

volumes:
  postgres:
