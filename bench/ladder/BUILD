load("//bazel:cuda.bzl", "cuda_library")
load("//bazel:embed.bzl", "embedded_source")
load("//bazel:unity.bzl", "cc_library")

# As one file, since nvcc spends most of its time on headers.
genrule(
    name = "joined",
    srcs = glob(["*.cu"]),
    outs = ["ladder.unity.cu"],
    cmd = 'for file in $(SRCS); do echo "#line 1 \\"$$file\\""; cat $$file; done >$@',
)

embedded_source(
    name = "small_kernel_text",
    srcs = ["small_kernel.cuh"],
    header = "bench/ladder/small_kernels.h",
    symbol = "kSmallKernelSource",
)

cc_library(
    name = "small_kernel_source",
    srcs = [":small_kernel_text"],
    hdrs = ["small_kernels.h"],
    linkstatic = True,
    visibility = ["//bench:__pkg__"],
)

cuda_library(
    name = "ladder",
    srcs = [":joined"],
    hdrs = glob([
        "*.cuh",
        "*.h",
    ]),
    visibility = ["//bench:__pkg__"],
    deps = ["//bench:problem"],
)
