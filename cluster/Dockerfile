# One image for the scheduler, the workers and batch jobs. From the project's root:
#   docker build -f cluster/Dockerfile -t motifmill .
# The workers need the client's version of Python: --build-arg PYTHON=3.12.
ARG PYTHON=3.11
ARG CPU=x86-64-v3
FROM python:$PYTHON-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev make
COPY cluster/portable-cc /usr/local/bin/gcc
RUN ln -s gcc /usr/local/bin/cc && python -m venv /opt/motifmill
COPY pyproject.toml README.md LICENSE* /source/
COPY pipeline /source/pipeline
RUN /opt/motifmill/bin/pip install --no-cache-dir --no-binary pynauty "/source[s3]"
# Kernels are compiled for any x86-64 processor with AVX2. For others: --build-arg CPU=generic.
ARG CPU
RUN NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES= /opt/motifmill/bin/motifmill compile

FROM python:$PYTHON-slim
COPY --from=build /opt/motifmill /opt/motifmill
RUN useradd --create-home --uid 1000 motifmill
USER 1000
WORKDIR /home/motifmill
ARG CPU
ENV PATH=/opt/motifmill/bin:$PATH NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES=
CMD ["motifmill", "--help"]
