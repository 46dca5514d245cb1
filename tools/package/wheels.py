"""Packs the Python package and an installed tree's programs into a wheel."""

import base64
import hashlib
import stat
import tomllib
import zipfile
from pathlib import Path

TAG = "py3-none-manylinux_2_28_x86_64"
PACKAGE = Path("client/python/reprise")


def metadata(version: str) -> dict[str, str]:
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    fields = [("Metadata-Version", "2.1"), ("Name", project["name"]), ("Version", version)]
    fields += [("Summary", project["description"]), ("Requires-Python", project["requires-python"])]
    fields += [("Requires-Dist", needed) for needed in project["dependencies"]]
    return {
        "METADATA": "".join(f"{key}: {value}\n" for key, value in fields),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: reprise\nRoot-Is-Purelib: false\nTag: {TAG}\n",
        "entry_points.txt": "[console_scripts]\n" + "".join(f"{k} = {v}\n" for k, v in project["scripts"].items()),
    }


def pack(tree: Path, version: str, folder: Path) -> Path:
    info = f"reprise-{version}.dist-info"
    files = {
        f"reprise/{path.relative_to(PACKAGE)}": path
        for path in [*PACKAGE.glob("*.py"), *PACKAGE.glob("linalg/*.py"), PACKAGE / "py.typed"]
    }
    for path in [tree / "bin/reprise", tree / "bin/reprised", tree / "lib/libreprise.so", *tree.glob("lib/reprise/*")]:
        files[f"reprise/{path.relative_to(tree)}"] = path
    licences = tree / "share/reprise/licenses"
    files |= {f"{info}/licenses/{path.relative_to(licences)}": path for path in licences.rglob("*") if path.is_file()}

    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"reprise-{version}-{TAG}.whl"
    record = [f"{info}/RECORD,,\n"]
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, data: bytes) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name.startswith("reprise/bin/") else 0o644)) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            record.append(f"{name},sha256={digest},{len(data)}\n")

        for name, path in sorted(files.items()):
            add(name, path.read_bytes())
        for name, text in metadata(version).items():
            add(f"{info}/{name}", text.encode())
        add(f"{info}/RECORD", "".join(record).encode())
    return wheel
