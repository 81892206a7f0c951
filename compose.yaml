# Put POSTGRES_PASSWORD, ATELIER_SECRET and ATELIER_ADMIN_TOKEN in .env first. See docs/deploying.md.
services:
  atelier:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: "8080"
      ATELIER_DATA_DIR: /data
      ATELIER_DATABASE_URL: postgres://atelier@database/atelier
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      ATELIER_SECRET: ${ATELIER_SECRET:?Set ATELIER_SECRET in .env}
      ATELIER_ADMIN_TOKEN: ${ATELIER_ADMIN_TOKEN:?Set ATELIER_ADMIN_TOKEN in .env}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - files:/data
    # A paid request may take 15 minutes. The server exits as soon as its last one has ended.
    stop_grace_period: 17m
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: atelier
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=atelier"]
      interval: 2s
      retries: 30

volumes:
  files:
  database:
