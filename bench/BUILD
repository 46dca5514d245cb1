load("@conda//:paths.bzl", "CXX")
load("//bazel:cuda.bzl", "cuda_library")
load("//bazel:unity.bzl", "cc_binary", "cc_library")

exports_files(["peers.py"])

cc_library(
    name = "problem",
    srcs = ["problems.cc"],
    hdrs = [
        "problems.h",
        "timing.h",
    ],
    visibility = ["//bench/ladder:__pkg__"],
)

cc_library(
    name = "eigen",
    srcs = ["eigen.cc"],
    hdrs = ["eigen.h"],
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
    name = "baselines",
    srcs = [
        "cuda_libraries.cc",
        "cuda_libraries_api.h",
        "echo.cc",
        "peers.cc",
        "primitives_std.cc",
        "system.cc",
    ],
    hdrs = [
        "cuda_libraries.h",
        "echo.h",
        "peers.h",
        "system.h",
    ],
    implementation_deps = [
        "//os:scoped_folder",
        "//os:spawn",
        "@conda//:grpc++",
    ],
    deps = [
        ":eigen",
        ":primitives_cub",
        ":problem",
        "//bench/ladder",
    ],
)

DAEMON = {
    "REPRISE_CXX": CXX,
    "REPRISE_DAEMON": "$(rootpath //server:reprised)",
}

cc_binary(
    name = "bench",
    srcs = glob(["*_rows.cc"]) + [
        "chart.cc",
        "chart.h",
        "main.cc",
        "report.cc",
        "report.h",
        "run.cc",
        "run.h",
    ],
    data = [
        "peers.py",
        "//examples:descriptions",
        "//server:reprised",
    ],
    env = DAEMON,
    visibility = ["//deploy:__pkg__"],
    deps = [
        ":baselines",
        "//bench/ladder:small_kernel_source",
        "//client",
        "//os:scoped_folder",
        "//os:scoped_variable",
        "@conda//:absl",
    ],
)

# buildifier: disable=native-sh-test
sh_test(
    name = "quick_test",
    srcs = ["quick_test.sh"],
    args = ["$(rootpath :bench)"],
    data = [
        ":bench",
        "//server:reprised",
    ],
    env = DAEMON,
)

cc_binary(
    name = "steps",
    srcs = ["steps.cc"],
    deps = ["//client"],
)
