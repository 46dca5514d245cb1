load("@conda//:paths.bzl", "CXX")
load("//bazel:unity.bzl", "cc_test")

# The doctor tries every loop mode itself, so its tests stand outside the suite.
cc_test(
    name = "doctor_test",
    size = "large",
    srcs = ["doctor_test.cc"],
    data = [
        "compiler.sh",
        "//client/cli:reprise",
        "//server:reprised",
        "//tests/sim:reprised_sim",
    ],
    env = {
        "DOCTOR_TEST_CXX": CXX,
        "DOCTOR_TEST_SIMULATOR": "$(rootpath //tests/sim:reprised_sim)",
        "DOCTOR_TEST_WRAPPER": "$(rootpath compiler.sh)",
        "REPRISE_TEST_CLI": "$(rootpath //client/cli:reprise)",
        "REPRISE_TEST_DAEMON": "$(rootpath //server:reprised)",
    },
    deps = [
        "//tests/harness",
        "@conda//:json",
    ],
)
