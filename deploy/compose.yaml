# Verified with `compose config`, but not run. Put the three variables marked ? in deploy/.env,
# then: docker compose -f deploy/compose.yaml up --build --scale worker=2
x-persense: &persense
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  # It holds the marks that keep erased people erased after a restore.
  volumes: [data:/data]
  environment:
    PERSENSE_PUBLIC_URL: ${PERSENSE_PUBLIC_URL:?the address that people will use}
    PERSENSE_SECRET_KEY: ${PERSENSE_SECRET_KEY:?50 or more random characters}
    PERSENSE_DATABASE_URL: postgres://persense:${DATABASE_PASSWORD:?letters and digits}@database/persense
    PERSENSE_REDIS_URL: redis://broker/0
    # These are passed on if deploy/.env sets them.
    PERSENSE_EMAIL_URL:
    PERSENSE_EMAIL_FROM:
    PERSENSE_PROXIES:
    PERSENSE_TIME_ZONE:
  depends_on:
    database: { condition: service_healthy }
    broker: { condition: service_started }

services:
  web:
    <<: *persense
    command: serve --no-worker --host 0.0.0.0
    # Loopback only: nginx.conf goes in front, on the host.
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *persense
    command: worker
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: persense
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, persense], interval: 5s }
  broker:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  database:
