load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "lapack",
    srcs = ["lapack.cc"],
    hdrs = [
        "call.h",
        "cusolver.h",
        "lapack.h",
    ],
    visibility = [
        "//server/ops/preconditioners:__pkg__",
        "//tests/sim:__pkg__",
    ],
    deps = [
        "@conda//:cuda_headers",
        "@conda//:openblas",
    ],
)

cc_library(
    name = "dense",
    srcs = [
        "cusolver.cc",
        "dense.cc",
    ],
    hdrs = ["dense.h"],
    visibility = ["//server/ops:__pkg__"],
    deps = [
        ":lapack",
        "//server/backend",
        "//server/backend/cuda:toolkit",
        "//server/backend/cuda:vendor",
    ],
)
