"""External repositories of this project; also called by dependent workspaces."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(":conda.bzl", "conda_repository")
load(":offline.bzl", "offline_builtin_repositories")

# buildifier: disable=unnamed-macro
def reprise_deps():
    """Declares @conda, @archive, @nvtx and @pocketfft, registers the C++ toolchain and keeps Bazel offline."""
    offline_builtin_repositories()
    maybe(
        conda_repository,
        name = "conda",
        build_file = Label("//bazel:conda.BUILD"),
        lockfile = Label("//:env/sdk.lock"),
    )
    maybe(
        conda_repository,
        name = "archive",
        build_file = Label("//bazel:archive.BUILD"),
        lockfile = Label("//:env/archive.lock"),
    )
    maybe(
        conda_repository,
        name = "nvtx",
        build_file = Label("//bazel:nvtx.BUILD"),
        lockfile = Label("//:env/nvtx.lock"),
    )
    maybe(
        conda_repository,
        name = "pocketfft",
        alone = True,
        build_file = Label("//bazel:pocketfft.BUILD"),
        lockfile = Label("//:env/pocketfft.lock"),
    )
    native.register_toolchains("@conda//:cc_toolchain")
