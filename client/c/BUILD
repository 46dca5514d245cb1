load("//bazel:unity.bzl", "cc_library")

# The functions of reprise.h.
cc_library(
    name = "c",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    implementation_deps = [
        "//client:failure",
        "//client/connection",
        "//client/description",
        "//client/formats",
        "//proto:protocol",
        "//proto:service",
        "@conda//:absl",
        "@conda//:zlib",
    ],
    # Bazel checks the visibility of the alias //client, not of this.
    visibility = ["//client:__pkg__"],
    deps = ["//client:headers"],
    alwayslink = True,
)
