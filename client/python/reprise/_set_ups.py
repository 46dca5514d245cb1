"""Under plain Python there is no daemon to run a set-up. library/_set_ups.py is what programs have."""

from typing import Any

from reprise._errors import Error


def _refuse(name: str) -> Any:
    raise Error(f"only Reprise can run the set-up of {name}; call it in a program, or use jacobi or chebyshev here")


def incomplete_factors(kind: str, a: Any) -> Any:
    return _refuse(kind)


def hierarchy(a: Any, near_null_space: Any) -> Any:
    return _refuse("amg")
