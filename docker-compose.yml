# Clustune for a team. docs/operations.md says how to start it, scale it and back it up.

x-settings: &settings
  CLUSTUNE_DATABASE_URL: postgresql://clustune@postgres:5432/clustune
  CLUSTUNE_REDIS_URL: redis://redis:6379/0
  # Kept out of the URL, so that it may hold any character.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env as docs/operations.md shows}

x-clustune: &clustune
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *settings
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-checked: &checked
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 60s

services:
  postgres:
    image: postgres:${POSTGRES_VERSION:-18}
    restart: unless-stopped
    environment:
      POSTGRES_USER: clustune
      POSTGRES_DB: clustune
      POSTGRES_PASSWORD: *password
      # The image's own place differs between versions. With this one, Postgres finds a volume
      # that another version made, and refuses it instead of starting empty.
      PGDATA: /pgdata
    volumes: ["postgres:/pgdata"]
    healthcheck:
      <<: *checked
      # Over TCP, which the image keeps closed until it has made the database.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, clustune]

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds nothing that the database cannot give again.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      <<: *checked
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  migrate:
    <<: *clustune
    command: [clustune, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *clustune
    command: [clustune, serve, --port, "8000"]
    ports: ["${API_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *checked
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8000/readyz", trust_env=False).raise_for_status()

  worker:
    <<: *clustune
    command: [clustune, worker]
    deploy:
      replicas: ${WORKERS:-2}
    environment:
      <<: *settings
      CLUSTUNE_WORKER_METRICS_PORT: "9100"
    healthcheck:
      <<: *checked
      test:
        - CMD
        - python
        - -c
        - import httpx; assert "clustune_database_up 1" in httpx.get("http://127.0.0.1:9100/metrics", trust_env=False).text

volumes:
  postgres:
