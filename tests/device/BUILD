load("@conda//:paths.bzl", "CXX")
load("//bazel:unity.bzl", "cc_test")

# What only a simulated device of another shape, or its counts, can show.
cc_test(
    name = "device_test",
    size = "large",
    srcs = glob(["*.cc"]),
    data = [
        "//examples:descriptions",
        "//tests/sim:reprised_sim",
    ],
    env = {
        "REPRISE_CXX": CXX,
        "REPRISE_TEST_BACKEND": "sim",
        "REPRISE_TEST_DAEMON": "$(rootpath //tests/sim:reprised_sim)",
        "REPRISE_TEST_EXAMPLES": "examples",
    },
    deps = [
        "//tests/harness",
        "@conda//:gtest_main",
    ],
)
