load("//bazel:unity.bzl", "cc_binary", "cc_library", "cc_test")

package(default_testonly = True)

cc_library(
    name = "targets",
    srcs = [
        "compiler_targets.cc",
        "file_target.cc",
    ],
    hdrs = ["targets.h"],
    deps = [
        "//client/description",
        "//client/formats",
        "//os:scoped_folder",
        "//server/compiler/emit",
        "//server/compiler/explain",
        "//server/compiler/python",
        "//server/ops",
        "@conda//:absl",
    ],
)

# Links only with the flags of run.sh.
cc_binary(
    name = "fuzzer",
    srcs = ["fuzzer.cc"],
    tags = ["manual"],
    deps = [
        ":targets",
        "@conda//:absl",
    ],
)

cc_test(
    name = "corpus_test",
    size = "small",
    srcs = ["corpus_test.cc"],
    data = glob(["*/*"]) + ["//examples:descriptions"],
    deps = [
        ":targets",
        "@conda//:absl",
        "@conda//:gtest_main",
    ],
)
