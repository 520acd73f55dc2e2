# From the repository's root: docker build -f docker/Dockerfile [--target cuda] -t handcue .
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS system
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libusb-1.0-0 \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --groups video,plugdev --home-dir /data handcue \
    && install -d -o handcue -g handcue /data
# The hand models stand in the cache folder, where no volume hides them.
ENV PATH=/opt/handcue/bin:$PATH XDG_CACHE_HOME=/opt/handcue/cache

FROM system AS build
RUN python3.14 -m venv /opt/handcue
ENV PIP_CACHE_DIR=/var/cache/pip
WORKDIR /source
COPY pyproject.toml .
# ONNX Runtime without CUDA. OpenCV without windows, which would need Qt, Mesa and LLVM.
RUN --mount=type=cache,target=/var/cache/pip \
    python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
        | sed s/^onnxruntime-gpu/onnxruntime/ > requirements.txt \
    && pip install -r requirements.txt \
    && opencv=$(pip freeze | sed -n s/^opencv-contrib-python==//p) \
    && pip uninstall -y opencv-contrib-python \
    && pip install --no-deps "opencv-contrib-python-headless==$opencv"
COPY . .
RUN --mount=type=cache,target=/var/cache/pip \
    pip install --no-deps . \
    && python -c 'from handcue.tracking.networks.store import read_networks; read_networks(None)' \
    && install docker/entrypoint.py /opt/handcue/bin/entrypoint

FROM system AS cpu
COPY --from=build /opt/handcue /opt/handcue
ENV HANDCUE_HOME=/data HANDCUE_HOST=0.0.0.0 MPLCONFIGDIR=/tmp/matplotlib
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8722
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s CMD ["entrypoint", "health"]
ENTRYPOINT ["entrypoint"]
CMD ["serve"]

# CUDA and cuDNN come as wheels, and the driver from the host. pip's complaint about OpenCV is harmless.
FROM cpu AS cuda
USER root
RUN --mount=type=cache,target=/var/cache/pip \
    export PIP_CACHE_DIR=/var/cache/pip \
    && runtime=$(pip freeze | sed -n s/^onnxruntime==//p) \
    && pip uninstall -y onnxruntime \
    && pip install "onnxruntime-gpu[cuda,cudnn]==$runtime"
ENV HANDCUE_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001

FROM cpu
