load("//bazel:unity.bzl", "cc_library", "cc_test")

# Depends on nothing in the product, so that it cannot share a mistake with it.
cc_library(
    name = "oracle",
    testonly = True,
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//tests:__subpackages__"],
)

cc_test(
    name = "oracle_test",
    size = "medium",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":oracle",
        "@conda//:gtest_main",
    ],
)
