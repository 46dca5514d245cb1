"""Installs the conda-forge packages of a lock file as a Bazel repository."""

def _conda_repository_impl(rctx):
    conda = rctx.which("micromamba") or rctx.which("mamba") or rctx.which("conda")
    if not conda:
        fail("Install micromamba, mamba or conda first.")

    # Reading the file makes Bazel refetch when it changes.
    rctx.file("sdk.lock", rctx.read(rctx.attr.lockfile), executable = False)

    rctx.report_progress("Installing compilers and libraries")
    prefix = rctx.path("sdk")
    result = rctx.execute(
        [conda, "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", "--file", "sdk.lock"] +
        (["--no-deps"] if rctx.attr.alone else []),
        timeout = 3600,
    )
    if result.return_code:
        fail("installing the packages failed:\n" + result.stderr)

    for directory in ["bin", "include", "lib"]:
        rctx.symlink(prefix.get_child(directory), directory)
    rctx.symlink(prefix.get_child("targets/x86_64-linux"), "cuda")

    # The compiler that the tests and the demo hand to the CPU back end.
    rctx.file("paths.bzl", 'CXX = "{}/bin/x86_64-conda-linux-gnu-g++"\n'.format(prefix), executable = False)
    rctx.template("BUILD", rctx.attr.build_file, {"%{prefix}": str(prefix)}, executable = False)

conda_repository = repository_rule(
    implementation = _conda_repository_impl,
    attrs = {
        "alone": attr.bool(doc = "Leaves out what the packages depend on."),
        "build_file": attr.label(mandatory = True),
        "lockfile": attr.label(mandatory = True),
    },
)
