load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "rpc",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server:__pkg__"],
    deps = [
        "//proto:address",
        "//proto:service_grpc",
        "//proto/health:health_grpc",
        "//server/session",
        "@conda//:crypto",
        "@conda//:grpc++_reflection",
    ],
)
