FROM golang:1.26 AS build
ARG VERSION
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X main.release=$VERSION" -o /out/planner ./cmd/planner \
 && bash .ci/licences >/out/THIRD-PARTY-LICENCES.txt \
 && mkdir -p /out/data /out/tmp

FROM scratch
# Single sign-on needs the certificates, and large uploads need /tmp.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/planner /out/THIRD-PARTY-LICENCES.txt /src/LICENSE /
COPY --from=build --chown=65532:65532 /out/data /data
COPY --from=build --chown=65532:65532 /out/tmp /tmp
USER 65532:65532
ENV PLANNER_ADDR=:8080 PLANNER_DB=/data/headroom.db
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/planner"]
