FROM python:3.15-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY migrations migrations
COPY service service
RUN python -m venv /opt/clustune && /opt/clustune/bin/pip install --no-cache-dir .

FROM python:3.15-slim
COPY --from=build /opt/clustune /opt/clustune
RUN useradd --uid 10001 --create-home clustune && install -d -o clustune -m 700 /data
ENV PATH=/opt/clustune/bin:$PATH \
    NUMBA_CACHE_DIR=/home/clustune/kernels \
    CLUSTUNE_DATA_DIR=/data \
    CLUSTUNE_HOST=0.0.0.0
USER 10001
WORKDIR /home/clustune
# The kernels are compiled for this processor. On another kind they are compiled again at start.
RUN python -c "from clustune.engine.warmup import warm_up; warm_up()"
EXPOSE 8000
CMD ["clustune", "serve"]
