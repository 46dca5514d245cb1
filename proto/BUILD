load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:proto.bzl", "cc_grpc_library", "cc_messages_library")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "protos",
    srcs = glob(["*.proto"]),
)

cc_messages_library(
    name = "graph",
    src = "graph.proto",
    imports = [":protos"],
)

cc_messages_library(
    name = "session",
    src = "session.proto",
    imports = [":protos"],
    deps = [":graph"],
)

cc_messages_library(
    name = "stored",
    src = "stored.proto",
    imports = [":protos"],
    deps = [":session"],
)

cc_messages_library(
    name = "service",
    src = "service.proto",
    imports = [":protos"],
    deps = [":session"],
)

cc_grpc_library(
    name = "service_grpc",
    src = "service.proto",
    imports = [":protos"],
    deps = [":service"],
)

cc_library(
    name = "piece_key",
    hdrs = ["piece_key.h"],
)

cc_library(
    name = "protocol",
    hdrs = ["protocol.h"],
)

cc_library(
    name = "window",
    srcs = [
        "mailbox.cc",
        "window.cc",
    ],
    hdrs = [
        "mailbox.h",
        "window.h",
    ],
    deps = [
        ":protocol",
        "@conda//:protobuf",
    ],
)

cc_library(
    name = "address",
    hdrs = ["address.h"],
    deps = ["@conda//:absl"],
)
