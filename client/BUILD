load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "headers",
    hdrs = glob(["include/reprise/*"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "private_daemon",
    hdrs = ["private_daemon.h"],
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "client",
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
