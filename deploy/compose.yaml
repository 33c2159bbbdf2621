# shelfrank and its servers on one host. docs/deployment.md shows how to write the .env file that it needs.
# Ports are published on loopback only: Kafka, Temporal and its Web UI have no authentication here.
name: shelfrank

x-shelfrank: &shelfrank
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true
  volumes: [/tmp] # an import keeps its checked events there
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    SHELFRANK_DATABASE_URL: postgres://shelfrank:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/shelfrank?sslmode=disable
    SHELFRANK_REDIS_URL: redis://default:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379
    SHELFRANK_KAFKA_BROKERS: kafka:19092
    SHELFRANK_TEMPORAL_ADDRESS: temporal:7233
    SHELFRANK_TEMPORAL_UI_URL: http://localhost:8233
    SHELFRANK_TIMEZONE: ${SHELFRANK_TIMEZONE:?set it in deploy/.env}
    SHELFRANK_ADMIN_KEY: ${SHELFRANK_ADMIN_KEY:?set it in deploy/.env}
    SHELFRANK_TRUSTED_PROXIES: # from .env, if it is there

x-role: &role
  <<: *shelfrank
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    migrate: { condition: service_completed_successfully }
    kafka-topics: { condition: service_completed_successfully }
    temporal-namespace: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-patience: &patience
  interval: 5s
  timeout: 10s
  retries: 30

services:
  api:
    <<: *role
    command: [api]
    ports: ["127.0.0.1:8080:8080"]

  consumer:
    <<: *role
    command: [consumer]

  worker:
    <<: *role
    command: [worker]

  migrate:
    <<: *shelfrank
    command: [migrate]
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, max_connections=200]
    shm_size: 512mb
    environment:
      POSTGRES_USER: shelfrank
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *patience
      # Over TCP, because the image's first-run server listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shelfrank]

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in deploy/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *patience
      test: redis-cli ping | grep -q PONG

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:19093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, "19092"]

  kafka-topics:
    image: apache/kafka:4.1.0
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        for topic in catalog-events order-events; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --create --if-not-exists --topic "$$topic" --partitions 6
        done
    depends_on:
      kafka: { condition: service_healthy }

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        install() {
          tool="temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user shelfrank --database $$1"
          $$tool create
          $$tool setup-schema --version 0.0
          $$tool update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        install temporal temporal
        install temporal_visibility visibility
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    ports: ["127.0.0.1:7233:7233"]
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: shelfrank
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/shelfrank.yaml
    configs:
      - { source: temporal, target: /etc/temporal/config/dynamicconfig/shelfrank.yaml }
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 7d || true
          sleep 2
        done
        exit 1
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    ports: ["127.0.0.1:8233:8080"]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: { condition: service_healthy }

configs:
  temporal:
    content: "{}" # the server insists on the file, and its defaults will do

volumes:
  kafka:
  postgres:
  redis:
