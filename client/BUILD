load("//bazel:unity.bzl", "cc_binary", "cc_library", "cc_test")

cc_library(
    name = "headers",
    hdrs = glob(["include/reprise/*"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)

# The library, for programs in this tree. Others link libreprise.so.
cc_library(
    name = "client",
    srcs = [
        "c_buffer.cc",
        "c_graph.cc",
        "c_replay.cc",
        "c_session.cc",
        "handles.h",
        "layout.cc",
        "layout.h",
        "records.cc",
        "records.h",
        "transfer.cc",
        "transfer.h",
    ],
    implementation_deps = [
        ":connection",
        ":description",
        ":failure",
        "//proto:protocol",
        "//proto:service",
    ],
    visibility = ["//visibility:public"],
    deps = [":headers"],
    alwayslink = True,
)

cc_binary(
    name = "libreprise.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libreprise.so",
        "-Wl,--no-undefined",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [":client"],
)

cc_library(
    name = "failure",
    srcs = ["c_basics.cc"],
    hdrs = ["failure.h"],
    deps = [
        ":headers",
        "//proto:protocol",
        "@conda//:absl",
    ],
    alwayslink = True,
)

cc_library(
    name = "private_daemon",
    srcs = ["private_daemon.cc"],
    hdrs = ["private_daemon.h"],
    implementation_deps = [":failure"],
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
        ":failure",
        "//proto:address",
        "//proto:protocol",
        "//proto:service_grpc",
    ],
    deps = [
        ":headers",
        "//proto:service",
    ],
)

cc_library(
    name = "connection",
    srcs = [
        "answer.cc",
        "command_queue.cc",
        "connection.cc",
        "placement.cc",
        "shared_memory.cc",
    ],
    hdrs = [
        "answer.h",
        "command_queue.h",
        "connection.h",
        "placement.h",
        "shared_memory.h",
    ],
    deps = [
        ":failure",
        ":private_daemon",
        ":transport",
        "//proto:address",
        "//proto:protocol",
        "//proto:window",
    ],
)

cc_library(
    name = "description",
    srcs = [
        "description.cc",
        "json_lines.cc",
        "json_lines.h",
        "string_pieces.cc",
        "string_pieces.h",
    ],
    hdrs = ["description.h"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        ":failure",
        "//proto:piece_key",
        "//proto:protocol",
        "//proto:session",
        "@conda//:re2",
    ],
)

cc_test(
    name = "description_test",
    size = "small",
    srcs = ["description_test.cc"],
    deps = [
        ":description",
        "//tests/harness",
    ],
)

cc_test(
    name = "answer_test",
    size = "small",
    srcs = ["answer_test.cc"],
    deps = [
        ":connection",
        "@conda//:gtest_main",
    ],
)

cc_library(
    name = "headers_test_c",
    testonly = True,
    srcs = ["headers_test_c.c"],
    copts = [
        "-std=c99",
        "-pedantic-errors",
    ],
    deps = [":headers"],
)

cc_test(
    name = "headers_test",
    size = "small",
    srcs = [
        "headers_test.cc",
        ":libreprise.so",
    ],
    copts = [
        "-std=c++17",
        "-pedantic-errors",
        "-Wextra",
        "-Werror",
    ],
    deps = [
        ":headers",
        ":headers_test_c",
        "@conda//:gtest_main",
    ],
)
