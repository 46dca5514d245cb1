load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:cuda.bzl", "cuda_library")
load("//bazel:embed.bzl", "embedded_source")

package(default_visibility = [
    "//server/ops/sort:__pkg__",
    "//tests/sim:__pkg__",
])

cc_library(
    name = "packed_key",
    hdrs = ["packed_key.h"],
)

# Keep the dependencies of these two few: a change in any of them compiles CUB again.
cc_library(
    name = "radix_sort",
    hdrs = ["radix_sort.h"],
    deps = ["@conda//:cuda_headers"],
)

cuda_library(
    name = "cub",
    srcs = glob(["*.cu"]),
    hdrs = [
        "cub_sort.cuh",
        "cub_sort.h",
    ],
    visibility = ["//visibility:private"],
    deps = [":radix_sort"],
)

# In the order in which they build on each other.
EMBEDDED = [
    "packed_key.h",
    "arguments.h",
    "kernels.cuh",
]

embedded_source(
    name = "source",
    srcs = EMBEDDED,
    header = "server/ops/sort/kernels/source.h",
    symbol = "kSortSource",
)

cc_library(
    name = "kernels",
    srcs = [
        "capture.cc",
        ":source",
    ],
    hdrs = [
        "arguments.h",
        "capture.h",
        "kernels.cuh",
        "source.h",
    ],
    linkstatic = True,
    deps = [
        ":cub",
        ":packed_key",
        ":radix_sort",
    ],
)
