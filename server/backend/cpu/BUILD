load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "shared_object",
    hdrs = ["shared_object.h"],
    linkopts = ["-ldl"],
    visibility = ["//tests/sim:__pkg__"],
    deps = ["//server/base"],
)

cc_library(
    name = "cpu",
    srcs = [
        "cpu_backend.cc",
        "instance.cc",
        "instance.h",
        "queue.cc",
        "queue.h",
        "thread_pool.cc",
        "thread_pool.h",
    ],
    hdrs = ["cpu_backend.h"],
    visibility = ["//server:__pkg__"],
    deps = [
        ":shared_object",
        "//kernels:cpu",
        "//kernels:preludes",
        "//server/backend",
        "//server/backend:tool",
        "//server/base:host",
        "@conda//:sleef",
    ],
)
