load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "arrays",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/compiler/python:__subpackages__"],
    deps = [
        "//server/compiler/python/draft",
        "//server/compiler/python/syntax",
    ],
)
