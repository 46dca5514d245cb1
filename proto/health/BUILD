load("//bazel:proto.bzl", "cc_messages_library")

# Nothing calls it: linking it in registers the descriptor.
cc_messages_library(
    name = "health",
    src = "health.proto",
    visibility = ["//visibility:public"],
    alwayslink = True,
)
