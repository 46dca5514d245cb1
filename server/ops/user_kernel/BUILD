load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "user_kernel",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/ops:__pkg__"],
    deps = [
        "//server/backend",
        "//server/backend/cuda:toolkit",
        "//server/compiler/check",
    ],
)
