load("//bazel:unity.bzl", "cc_binary", "cc_library")
load(":suite.bzl", "suite_test")

package(default_testonly = True)

cc_library(
    name = "cases",
    srcs = glob(["e2e/**/*_test.cc"]),
    hdrs = glob(["e2e/**/*.h"]),
    deps = [
        "//client",
        "//client/formats",
        "//tests/harness",
        "//tests/oracle",
        "//tests/sim:stats",
        "@conda//:gtest_main",
        "@conda//:json",
    ],
    alwayslink = True,
)

# The tests below and the bundle set its environment.
cc_binary(
    name = "suite",
    visibility = ["//deploy:__pkg__"],
    deps = [":cases"],
)

suite_test(
    name = "cpu",
    daemon = "//server:reprised",
    env = {"REPRISE_TEST_BACKEND": "cpu"},
    modes = ["auto"],
)

SIM_MODES = [
    "while",
    "resident",
    "host",
]

# Real NVRTC also compiles every program, for sm_80 and sm_90. A random one then takes minutes in all
# its variants, so there are only two.
suite_test(
    name = "simulator",
    timeout = "eternal",
    daemon = "//tests/sim:reprised_sim",
    env = {
        "REPRISE_SIM_NVRTC": "1",
        "REPRISE_TEST_BACKEND": "sim",
        "REPRISE_TEST_SEEDS": "3:2",
    },
    modes = SIM_MODES,
    shard_count = 2,
)

# One mode alone, such as //tests:sim_while. The host mode has no code of its own for NVRTC to check.
[
    suite_test(
        name = "sim_" + mode,
        daemon = "//tests/sim:reprised_sim",
        env = {
            "REPRISE_SIM_NVRTC": "0" if mode == "host" else "1",
            "REPRISE_TEST_BACKEND": "sim",
        },
        modes = [mode],
        tags = ["manual"],
    )
    for mode in SIM_MODES
]
