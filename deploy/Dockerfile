# From the repository's root: docker build -f deploy/Dockerfile -t attacca .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/attacca ./cmd/attacca

# Alpine brings the certificates that HTTP tasks need, and wget for the health check.
FROM alpine:3
RUN adduser -D -H -u 10001 attacca && install -d -o attacca -m 0700 /data
COPY --from=build /out/attacca /usr/local/bin/attacca
USER 10001
WORKDIR /data
# The server refuses this address until its store has a key: see docs/operations/deployment.md.
ENV ATTACCA_LISTEN=0.0.0.0:8080 ATTACCA_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:8080/health"]
ENTRYPOINT ["attacca"]
CMD ["serve"]
