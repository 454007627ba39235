# From the repository's root: docker build -f deploy/Dockerfile --target slim|parser|ocr|ocr-gpu .
# Every library comes from `make install`, so its version is pinned in libs/localstack/install alone.

FROM mambaorg/micromamba:2.9.0 AS micromamba

FROM golang:1.26-bookworm AS source
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
ENV GOMODCACHE=/root/.cache/go-modules MAMBA_ROOT_PREFIX=/root/.cache/micromamba
WORKDIR /src
COPY . .

FROM source AS program
RUN --mount=type=cache,id=docmesh,target=/root/.cache make install PREFIX=/out WITH=program

FROM program AS parser-libraries
RUN --mount=type=cache,id=docmesh,target=/root/.cache make install PREFIX=/out-parser WITH=parser

FROM program AS ocr-libraries
RUN --mount=type=cache,id=docmesh,target=/root/.cache make install PREFIX=/out-ocr WITH=ocr

FROM program AS gpu-libraries
RUN --mount=type=cache,id=docmesh,target=/root/.cache make install PREFIX=/out-gpu WITH=gpu

FROM program AS download
ARG HF_ENDPOINT
RUN DOCMESH_MODELS_DIR=/models /out/bin/docmesh models pull && cp /usr/share/common-licenses/Apache-2.0 /models/LICENSE

# `--build-context models=FOLDER` puts your own copy in this stage's place, and nothing is downloaded.
FROM scratch AS models
COPY --from=download /models /

# The fetcher, the writer, the retry scheduler, the archiver, and `migrate`.
FROM debian:bookworm-slim AS slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/*
COPY --from=program /out /usr/local
ENV DOCMESH_ADMIN_LISTEN=:9090 DOCMESH_GATEWAY_LISTEN=:8080
USER 65532:65532
EXPOSE 8080 9090
ENTRYPOINT ["docmesh"]

# The classifier, and the gateway, which draws page images.
FROM slim AS parser
COPY --from=parser-libraries /out-parser /usr/local

FROM nvidia/cuda:12.8.1-cudnn-runtime-ubuntu24.04 AS ocr-gpu
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/*
COPY --from=program /out /usr/local
COPY --from=parser-libraries /out-parser /usr/local
COPY --from=gpu-libraries /out-gpu /usr/local
COPY --from=models --chmod=755 / /usr/local/share/docmesh/models
ENV DOCMESH_ADMIN_LISTEN=:9090 DOCMESH_MODELS_DIR=/usr/local/share/docmesh/models DOCMESH_OCR_RUNTIME=cuda
USER 65532:65532
EXPOSE 9090
ENTRYPOINT ["docmesh"]

# Last, and so the default: it can run every service, and `extract`.
FROM parser AS ocr
COPY --from=ocr-libraries /out-ocr /usr/local
COPY --from=models --chmod=755 / /usr/local/share/docmesh/models
ENV DOCMESH_MODELS_DIR=/usr/local/share/docmesh/models
