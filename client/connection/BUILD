load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "private_daemon",
    srcs = ["private_daemon.cc"],
    hdrs = ["private_daemon.h"],
    implementation_deps = [
        "//client:failure",
        "//os:spawn",
        "@conda//:absl",
    ],
    linkopts = ["-ldl"],
    visibility = [
        "//client/doctor:__pkg__",
        "//tests:__subpackages__",
    ],
)

cc_library(
    name = "transport",
    srcs = [
        "local_socket.cc",
        "target.cc",
        "transport.cc",
    ],
    hdrs = [
        "local_socket.h",
        "target.h",
        "transport.h",
    ],
    implementation_deps = [
        "//client:failure",
        "//proto:address",
        "//proto:protocol",
        "//proto:service_grpc",
    ],
    deps = [
        "//client:headers",
        "//proto:service",
    ],
)

cc_library(
    name = "connection",
    srcs = [
        "answer.cc",
        "command_queue.cc",
        "connection.cc",
        "local_stream.cc",
        "parcels.cc",
        "placement.cc",
        "shared_memory.cc",
    ],
    hdrs = [
        "answer.h",
        "command_queue.h",
        "connection.h",
        "local_stream.h",
        "parcels.h",
        "placement.h",
        "shared_memory.h",
    ],
    visibility = ["//client/c:__pkg__"],
    deps = [
        ":private_daemon",
        ":transport",
        "//client:failure",
        "//proto:address",
        "//proto:protocol",
        "//proto:window",
        "@conda//:absl",
    ],
)

cc_test(
    name = "answer_test",
    size = "small",
    srcs = ["answer_test.cc"],
    deps = [
        ":connection",
        "//client",  # To print a Code.
        "@conda//:gtest_main",
    ],
)
