load("@conda//:paths.bzl", "CXX")
load("@rules_cc//cc:defs.bzl", "cc_binary")

# Not a test, because its data is not in the repository.
cc_binary(
    name = "real_matrices",
    srcs = ["real_matrices.cc"],
    data = [
        "//examples:descriptions",
        "//server:reprised",
    ],
    env = {
        "REPRISE_CXX": CXX,
        "REPRISE_DAEMON": "$(rootpath //server:reprised)",
    },
    visibility = ["//visibility:public"],
    deps = [
        "//client",
        "//client/connection:private_daemon",
        "//client/formats",
        "@conda//:absl",
        "@conda//:json",
    ],
)
