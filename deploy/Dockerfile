# From the root of the repository: docker build -f deploy/Dockerfile -t shelfrank .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /shelfrank ./cmd/shelfrank

# Certificates and time zones, and no shell.
FROM gcr.io/distroless/static-debian13:nonroot
COPY --from=build /shelfrank /usr/local/bin/shelfrank
# A number, because Kubernetes cannot check runAsNonRoot against a name.
USER 65532:65532
ENV SHELFRANK_HTTP_ADDR=:8080 SHELFRANK_OPS_ADDR=:9090
EXPOSE 8080 9090
ENTRYPOINT ["shelfrank"]
CMD ["api"]
