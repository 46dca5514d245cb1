load("//bazel:unity.bzl", "cc_binary", "cc_library")

cc_library(
    name = "daemon",
    srcs = [
        "daemon.cc",
        "flags.cc",
        "flags.h",
        "shutdown.cc",
        "shutdown.h",
    ],
    hdrs = ["daemon.h"],
    visibility = ["//tests/sim:__pkg__"],
    deps = [
        "//proto:address",
        "//server/backend/cpu",
        "//server/backend/cuda",
        "//server/backend/cuda:driver",
        "//server/backend/cuda:nvrtc",
        "//server/rpc",
        "//server/session",
        "//server/worker",
        "@conda//:cli11",
        "@conda//:json",
    ],
)

cc_binary(
    name = "reprised",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [":daemon"],
)
