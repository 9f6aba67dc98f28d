# From the repository's root: docker build -f deploy/Dockerfile -t plygrid:0.1.0 .

# It decides Stockfish's version, and with that the identity to which jobs and the cache are tied.
ARG DEBIAN=bookworm

# This image has the C compiler that SQLite, zstd and ring need.
FROM rust:1.95-slim-${DEBIAN} AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked -p plygrid \
    && install -s target/release/plygrid /usr/local/bin/

FROM debian:${DEBIAN}-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates stockfish \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 /data
COPY --from=build /usr/local/bin/plygrid /usr/local/bin/
COPY LICENSE /usr/share/doc/plygrid/
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENV HOME=/data
WORKDIR /data
EXPOSE 7460
ENTRYPOINT ["plygrid"]
CMD ["--help"]
