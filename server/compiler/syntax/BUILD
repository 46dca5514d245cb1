load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "syntax",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/compiler/check:__pkg__",
        "//server/compiler/python:__subpackages__",
    ],
    deps = [
        "//server/compiler/ir",
        "@conda//:re2",
    ],
)
