"""Writes the sources that the Meson build needs, as the files of cmake/ do for CMake.

usage: generate.py folders FOLDER           list it and those under it that have C++ sources
       generate.py unit OUT FOLDER...       include their sources, to be compiled as one
       generate.py migrations OUT
       generate.py viewer OUT
"""
import base64
import hashlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# It is compiled apart, since CLI11 is slow to compile.
APART = ROOT / "tools/cli/grammar.cpp"


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def in_order(folder: Path, pattern: str) -> "list[Path]":
    return sorted(folder.glob(pattern), key=Path.as_posix)


def filled(template: str, values: "dict[str, str]") -> str:
    return re.sub(r"@(\w+)@", lambda name: values[name[1]], template)


def unit(folders: "list[str]") -> str:
    sources = [path for folder in folders for path in in_order(ROOT / folder, "*.cpp")]
    return "".join(f'#include "{path.as_posix()}"\n' for path in sources if path != APART)


def migrations() -> str:
    steps = "".join(f'R"sql({read(path)})sql",\n' for path in in_order(ROOT / "migrations", "*.sql"))
    return filled(read(ROOT / "cmake/migrations.cpp.in"), {"migrations": steps})


def policy_hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def byte_list(text: str) -> str:
    numbers = "".join(f"0x{byte:02x}," for byte in text.encode())
    return re.sub(r"(.{120})", "\\1\n", numbers)


def viewer() -> str:
    folder = ROOT / "viewer"
    modules = sorted(in_order(folder, "*.js"), key=lambda path: path.name == "main.js")
    script = "".join("\n" + read(path) for path in modules)
    script = re.sub(r"\nimport [^;]*;", "", script).replace("\nexport ", "\n")
    style = read(folder / "style.css")
    parts = {"script": script, "style": style, "script_hash": policy_hash(script), "style_hash": policy_hash(style)}
    opening, closing = (byte_list(filled(half, parts)) for half in read(folder / "page.html").split("@data@"))
    return filled(read(ROOT / "cmake/viewer.cpp.in"), {"opening": opening, "closing": closing})


def main(job: str, name: str, *folders: str) -> None:
    if job == "folders":
        found = {path.parent.relative_to(ROOT).as_posix() for path in (ROOT / name).rglob("*.cpp")}
        print("\n".join(sorted(found)))
        return
    text = unit(list(folders)) if job == "unit" else {"migrations": migrations, "viewer": viewer}[job]()
    # It runs in every build, so that a new file is noticed. Only a change may cause compiling.
    output = Path(name)
    if not output.exists() or read(output) != text:
        output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
