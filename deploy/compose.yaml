# Three nodes on one PostgreSQL, behind HAProxy on 127.0.0.1:8080. It needs the two secrets in deploy/.env,
# and a first key: see docs/operations/deployment.md.
name: attacca

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    ATTACCA_DB: postgres://attacca@postgres/attacca?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    ATTACCA_SECRET_KEY: ${ATTACCA_SECRET_KEY:?set it in deploy/.env}
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  restart: unless-stopped
  stop_grace_period: 30s

services:
  node1: *node
  node2: *node
  node3: *node

  balancer:
    image: haproxy:lts-alpine
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on: [node1, node2, node3]
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: attacca
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the image first runs a server for its own setup on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, attacca]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
