load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "worker",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = ["//os:spawn"],
    visibility = ["//server:__pkg__"],
    deps = [
        "//proto:protocol",
        "//server/base",
        "//server/session",
    ],
)
