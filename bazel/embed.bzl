"""Embeds source files in a program as one string."""

def embedded_source(name, srcs, symbol, header):
    """Generates `name`.cc, which defines reprise::`symbol`.

    Args:
      name: the target, and the stem of its output.
      srcs: files to join, in order. Their includes and `#pragma once` are left out.
      symbol: the char array to define.
      header: the header that declares it.
    """
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".cc"],
        cmd = """{{
          echo '#include "{header}"'
          echo 'const char reprise::{symbol}[] = R"embedded('
          grep -hvE '^#(include|pragma once)' $(SRCS)
          echo ')embedded";'
        }} >$@""".format(header = header, symbol = symbol),
    )
