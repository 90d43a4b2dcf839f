FROM rust:1.96-slim-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked \
    && install -D target/release/stint /image/usr/bin/stint
# The image holds the binary, its licence and the libraries that it links to.
RUN install -D -m 644 LICENSE /image/usr/share/doc/stint/LICENSE \
    && ldd /image/usr/bin/stint | grep -o '/[^ ]*' | xargs cp --dereference --parents -t /image \
    && chroot --userspec=65532:65532 /image /usr/bin/stint --version

FROM scratch
LABEL org.opencontainers.image.title="stint" \
      org.opencontainers.image.description="One quota, and pools of ports, UIDs and addresses, across a tenant's namespaces" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /image /
USER 65532:65532
EXPOSE 8443 8081
ENTRYPOINT ["/usr/bin/stint"]
