"""C++ messages and gRPC stubs from .proto files."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _protoc_impl(ctx):
    src = ctx.file.src
    stem = src.basename.removesuffix(".proto") + (".grpc" if ctx.attr.grpc else "")
    outs = [ctx.actions.declare_file(stem + suffix, sibling = src) for suffix in [".pb.h", ".pb.cc"]]

    # workspace_root is empty here and external/<name> in a dependent workspace.
    root = ctx.label.workspace_root or "."
    out_dir = ctx.bin_dir.path + "/" + root
    args = ctx.actions.args()
    args.add("--proto_path=" + root)
    args.add("--proto_path=" + ctx.attr._well_known.label.workspace_root + "/include")
    args.add("--plugin=protoc-gen-grpc=" + ctx.executable._plugin.path)
    args.add(("--grpc_out=" if ctx.attr.grpc else "--cpp_out=") + out_dir)
    args.add(src)
    ctx.actions.run(
        executable = ctx.executable._protoc,
        arguments = [args],
        inputs = [src] + ctx.files.imports + ctx.files._well_known,
        tools = [ctx.executable._plugin],
        outputs = outs,
        mnemonic = "Protoc",
    )
    return [DefaultInfo(files = depset(outs))]

def _tool(label):
    return attr.label(default = label, allow_single_file = True, executable = True, cfg = "exec")

_protoc = rule(
    implementation = _protoc_impl,
    attrs = {
        "grpc": attr.bool(),
        "imports": attr.label_list(allow_files = [".proto"]),
        "src": attr.label(allow_single_file = [".proto"]),
        "_plugin": _tool("@conda//:bin/grpc_cpp_plugin"),
        "_protoc": _tool("@conda//:bin/protoc"),
        "_well_known": attr.label(default = "@conda//:well_known_protos"),
    },
)

def _library(name, src, imports, grpc, deps, **kwargs):
    _protoc(name = name + "_gen", src = src, imports = imports, grpc = grpc)
    cc_library(name = name, srcs = [name + "_gen"], hdrs = [name + "_gen"], deps = deps, **kwargs)

def cc_messages_library(name, src, imports = [], deps = [], **kwargs):
    """A cc_library with the messages of `src`. It does not depend on gRPC."""
    _library(name, src, imports, False, deps + ["@conda//:protobuf"], **kwargs)

def cc_grpc_library(name, src, deps, imports = [], **kwargs):
    """A cc_library with the services of `src`; `deps` has its messages."""
    _library(name, src, imports, True, deps + ["@conda//:grpc++"], **kwargs)
