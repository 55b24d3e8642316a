# After ./dev build:  docker build --file src/docker/Dockerfile --tag lifeboat:2.0.0 target/lifeboat
# Enough for logical backups and restores. Physical backups, drills and --until need the vendor's programs added.
FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-17-jre-headless ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home lifeboat
COPY . /opt/lifeboat
RUN /opt/lifeboat/libexec/speed-up-start
ENV PATH=/opt/lifeboat/bin:$PATH
USER 10001:10001
ENTRYPOINT ["lifeboat"]
CMD ["--help"]
