# From the root of a clone, or of a release for Linux: docker build -f deploy/Dockerfile -t attacca .
# A release's copy of this file says "archive" here.
ARG BINARY=source

FROM golang:1.26 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /attacca ./cmd/attacca

FROM scratch AS archive
COPY attacca /attacca

FROM ${BINARY} AS binary

# It gives only the certificates that HTTPS needs, and an empty folder, which is read-only there.
FROM alpine:3 AS system

FROM scratch
COPY --from=system /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=system --chown=10001:10001 --chmod=755 /var/empty /data
COPY --from=system --chown=10001:10001 --chmod=755 /var/empty /tmp
COPY --from=binary /attacca /usr/local/bin/attacca
USER 10001:10001
WORKDIR /data
# The server refuses this address until its store has a key: see docs/operations/deployment.md.
ENV PATH=/usr/local/bin ATTACCA_LISTEN=0.0.0.0:8080 ATTACCA_DATA=/data
VOLUME ["/data", "/tmp"]
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["attacca", "health"]
ENTRYPOINT ["attacca"]
CMD ["serve"]
