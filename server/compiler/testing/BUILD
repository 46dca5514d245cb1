load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "testing",
    testonly = True,
    srcs = ["compile.cc"],
    hdrs = ["compile.h"],
    visibility = ["//server/compiler:__subpackages__"],
    deps = [
        "//server/compiler/check",
        "//server/compiler/emit",
        "@conda//:re2",
    ],
)
