# The first stage has a compiler, for packages that lack a wheel for the machine.
FROM python:3.11-bookworm AS build
WORKDIR /source
RUN python -m venv /opt/adlbench
COPY pyproject.toml requirements.txt README.md ./
COPY adlbench adlbench
COPY benchmark_site benchmark_site
COPY workers workers
# The lock file sets the versions, without bringing in the tools for testing that it also lists.
RUN --mount=type=cache,target=/root/.cache/pip /opt/adlbench/bin/pip install --constraint requirements.txt .

FROM python:3.11-slim-bookworm
RUN groupadd --gid 10001 adlbench \
    && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /tmp adlbench \
    && install -d -o adlbench -g adlbench -m 700 /data
COPY --from=build /opt/adlbench /opt/adlbench
ENV PATH=/opt/adlbench/bin:$PATH
ENV ADLBENCH_DATA_DIR=/data
ENV PYTHONUNBUFFERED=1
RUN adlbench compile
USER 10001:10001
ENV HOME=/tmp
WORKDIR /data
EXPOSE 8000
CMD ["adlbench", "web", "--host", "0.0.0.0", "--port", "8000"]
