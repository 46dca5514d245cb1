load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "syntax",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/compiler/python:__subpackages__"],
    deps = [
        "//server/compiler/ir",
        "@conda//:protobuf",
    ],
)
