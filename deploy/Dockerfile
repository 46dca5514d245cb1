# The context is an unpacked package, or the prefix of `./dev install`:
#   docker build -t reprise:0.1.0 -f PREFIX/share/reprise/deploy/Dockerfile PREFIX
FROM nvidia/cuda:13.0.1-base-ubuntu24.04

RUN apt-get update \
 && apt-get install -y --no-install-recommends cuda-nvrtc-13-0 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --no-create-home --home-dir /var/cache/reprise reprise \
 && install -d -o reprise -g reprise /var/cache/reprise

# By name, since the prefix may hold much else.
COPY bin/reprise bin/reprised /opt/reprise/bin/
COPY lib/libreprise.so /opt/reprise/lib/
COPY lib/reprise /opt/reprise/lib/reprise
COPY lib/cmake/Reprise /opt/reprise/lib/cmake/Reprise
COPY lib/pkgconfig/reprise.pc /opt/reprise/lib/pkgconfig/
COPY include/reprise /opt/reprise/include/reprise
COPY share/reprise /opt/reprise/share/reprise

# The base image asks for every GPU of the node. With `void`, a container sees those that it is
# given: Kubernetes' device plugin and `docker run --gpus` both say which.
ENV PATH=/opt/reprise/bin:$PATH \
    XDG_CACHE_HOME=/var/cache/reprise \
    NVIDIA_VISIBLE_DEVICES=void

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENTRYPOINT ["reprised"]
CMD ["--backend", "cuda"]
