load("//bazel:unity.bzl", "cc_binary", "cc_library", "cc_test")

cc_library(
    name = "options",
    srcs = ["options.cc"],
    hdrs = ["options.h"],
    deps = [
        "//client:headers",
        "//client/formats",
        "@conda//:absl",
    ],
)

cc_library(
    name = "samples",
    srcs = [
        "axis.cc",
        "axis.h",
        "curves.cc",
        "history.cc",
        "plot.cc",
    ],
    hdrs = [
        "curves.h",
        "history.h",
        "plot.h",
    ],
    deps = [
        "//client:headers",
        "//client/formats",
        "@conda//:absl",
        "@conda//:json",
        "@conda//:re2",
    ],
)

cc_binary(
    name = "reprise",
    srcs = [
        "commands.h",
        "doctor_command.cc",
        "doctor_command.h",
        "interrupt.cc",
        "interrupt.h",
        "main.cc",
        "progress.cc",
        "progress.h",
        "replay.cc",
        "replay.h",
        "report.cc",
        "report.h",
        "run_commands.cc",
        "session_commands.cc",
        "snapshots.cc",
        "snapshots.h",
        "sweep.cc",
        "sweep.h",
        "transfer.cc",
        "transfer.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":options",
        ":samples",
        "//client",
        "//client/doctor",
        "//client/formats",
        "@conda//:absl",
        "@conda//:cli11",
        "@conda//:json",
        "@conda//:protobuf",
        "@conda//:re2",
    ],
)

cc_test(
    name = "cli_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":options",
        ":samples",
        "@conda//:gtest_main",
    ],
)
