FROM denoland/deno:2.9.6 AS build
WORKDIR /source
COPY . .
RUN ["deno", "task", "pack", "--tarball-only"]

FROM node:24-slim
COPY --from=build /source/dist/atelier.tgz /tmp/atelier.tgz
RUN npm install --global /tmp/atelier.tgz && npm cache clean --force && install -d -o node -g node /data
USER node
WORKDIR /data
VOLUME /data
ENV HOST=0.0.0.0 PORT=8080 ATELIER_DATA_DIR=/data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/ready`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
# With no shell in between, SIGTERM reaches the server, which then finishes the paid requests in flight.
CMD ["atelier"]
