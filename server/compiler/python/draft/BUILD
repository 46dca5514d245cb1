load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "draft",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/compiler/python:__subpackages__"],
    deps = [
        "//server/compiler/check",
        "//server/compiler/passes",
    ],
)
