"""Runs the end-to-end suite against one back end."""

load("@conda//:paths.bzl", "CXX")
load("@rules_cc//cc:defs.bzl", "cc_test")

def suite_test(name, daemon, env):
    """A test that runs //tests:cases against `daemon`, with `env` added to its environment."""
    programs = {
        "REPRISE_TEST_CLI": "//client/cli:reprise",
        "REPRISE_TEST_DAEMON": daemon,
        "REPRISE_TEST_IMPLICIT_HEAT": "//examples:implicit_heat",
    }
    cc_test(
        name = name,
        size = "large",
        data = programs.values() + ["//examples:descriptions"],
        env = {key: "$(rootpath {})".format(label) for key, label in programs.items()} | {
            "REPRISE_CXX": CXX,
            "REPRISE_TEST_EXAMPLES": "examples",
        } | env,
        deps = ["//tests:cases"],
    )
