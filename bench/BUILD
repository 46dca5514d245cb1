load("@conda//:paths.bzl", "CXX")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//bazel:cuda.bzl", "cuda_library")

cc_library(
    name = "problem",
    srcs = ["poisson.cc"],
    hdrs = [
        "poisson.h",
        "timing.h",
    ],
    visibility = ["//bench/ladder:__pkg__"],
)

cc_library(
    name = "eigen_cg",
    srcs = ["eigen_cg.cc"],
    hdrs = ["eigen_cg.h"],
    copts = [
        "-O3",
        "-mavx2",
        "-mfma",
        "-fopenmp",
    ],
    linkopts = ["-fopenmp"],
    deps = [
        ":problem",
        "@conda//:eigen",
    ],
)

cc_library(
    name = "daemon_cg",
    srcs = [
        "benchmark_main.cc",
        "daemon_cg.cc",
    ],
    hdrs = [
        "benchmark_main.h",
        "daemon_cg.h",
    ],
    deps = [
        ":problem",
        "//client",
        "@conda//:absl",
    ],
)

cuda_library(
    name = "primitives_cub",
    srcs = ["primitives_cub.cu"],
    hdrs = ["primitives.h"],
    deps = [
        ":problem",
        "//bench/ladder",
    ],
)

cc_library(
    name = "primitives",
    srcs = ["primitives_std.cc"],
    deps = [":primitives_cub"],
)

[
    cc_binary(
        name = name,
        srcs = [name + ".cc"],
        data = [
            "//examples:descriptions",
            "//server:reprised",
        ],
        env = {
            "REPRISE_CXX": CXX,
            "REPRISE_DAEMON": "$(rootpath //server:reprised)",
        },
        visibility = ["//deploy:__pkg__"],
        deps = [
            ":daemon_cg",
            "@conda//:absl",
        ] + baselines,
    )
    for name, baselines in {
        "cg_bench": [
            ":eigen_cg",
            "//bench/ladder",
        ],
        "control_bench": [],
        "primitives_bench": [
            ":primitives",
            ":primitives_cub",
        ],
    }.items()
]
