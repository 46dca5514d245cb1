load("//bazel:unity.bzl", "cc_library", "cc_test")

PUBLIC_HEADERS = [
    "archives/npz.h",
    "archives/unpack.h",
    "array.h",
    "array_file.h",
    "declaration.h",
    "input_file.h",
    "npy.h",
    "npy_codes.h",
    "number.h",
    "output_file.h",
    "quote.h",
]

TEST_FILES = glob(["**/*_test.cc"]) + ["test_files.h"]

cc_library(
    name = "formats",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = PUBLIC_HEADERS + TEST_FILES,
    ),
    hdrs = PUBLIC_HEADERS,
    apart = ["matrix_market.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "@archive",
        "@conda//:absl",
        "@conda//:protobuf",
        "@conda//:re2",
        "@conda//:zlib",
    ],
)

cc_test(
    name = "formats_test",
    size = "small",
    srcs = TEST_FILES,
    deps = [
        ":formats",
        "@archive",
        "@conda//:absl",
        "@conda//:gtest_main",
    ],
)
