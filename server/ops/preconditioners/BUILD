load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "preconditioners",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/ops:__pkg__"],
    deps = [
        "//server/backend",
        "//server/ops/dense:lapack",
    ],
)
