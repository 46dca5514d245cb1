load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "trace",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/compiler/python:__subpackages__"],
    deps = [
        "//library",
        "//server/compiler/python/arrays",
    ],
)
