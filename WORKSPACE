workspace(name = "reprise")

load("//bazel:deps.bzl", "reprise_deps")

reprise_deps()
