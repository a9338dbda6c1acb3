# The duel's server with its page. docs/hosting.md shows how to run it.

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p carom-server
RUN frontend-macroquad/web/build.sh

FROM docker.io/library/debian:bookworm-slim
# The certificates are for a rediss:// store.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 -g 10001 -m 700 /var/lib/carom
COPY --from=build /src/target/release/carom-server /usr/local/bin/
COPY --from=build /src/target/web /usr/local/share/carom/web
USER 10001:10001
WORKDIR /var/lib/carom
VOLUME /var/lib/carom
EXPOSE 33333/udp 8080/tcp
# Flags after the image's name are added to these.
ENTRYPOINT ["carom-server", "--key", "server.key", "--http", "8080", "--web", "/usr/local/share/carom/web"]
