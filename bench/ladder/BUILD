load("//bazel:cuda.bzl", "cuda_library")

cuda_library(
    name = "ladder",
    srcs = glob(["*.cu"]),
    hdrs = glob([
        "*.cuh",
        "*.h",
    ]),
    visibility = ["//bench:__pkg__"],
    deps = ["//bench:problem"],
)
