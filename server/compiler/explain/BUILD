load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "explain",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/compiler/testing:__pkg__",
        "//server/session:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//server/compiler/tune",
        "@conda//:json",
    ],
)
