load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "emit",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/backend:__subpackages__",
        "//server/compiler/testing:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//server/compiler/tune",
    ],
)
