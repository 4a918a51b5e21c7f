"""Writes the sources that the Meson build needs, as the files of cmake/ do for CMake.

usage: generate.py folders FOLDER           list the units of it and of the folders under it
       generate.py unit OUT FOLDER...       include their sources, to be compiled as one
       generate.py migrations OUT
       generate.py viewer OUT
"""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# These are compiled apart, since CLI11 and cpp-httplib are slow to compile.
APART = (ROOT / "tools/cli/grammar.cpp", ROOT / "tools/cli/serve_http.cpp")


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def in_order(folder: Path, pattern: str) -> "list[Path]":
    return sorted(folder.glob(pattern), key=Path.as_posix)


def filled(template: str, values: "dict[str, str]") -> str:
    return re.sub(r"@(\w+)@", lambda name: values[name[1]], template)


def unit_of(source: Path) -> Path:
    """Its folder, or the one above if that has a file one_unit.txt."""
    above = source.parents[1]
    return above if (above / "one_unit.txt").exists() else source.parent


def unit(folders: "list[str]") -> str:
    sources = [path for folder in folders for path in in_order(ROOT / folder, "**/*.cpp")
               if unit_of(path) == ROOT / folder]
    return "".join(f'#include "{path.as_posix()}"\n' for path in sources if path not in APART)


def migrations() -> str:
    steps = "".join(f'R"sql({read(path)})sql",\n' for path in in_order(ROOT / "migrations", "*.sql"))
    return filled(read(ROOT / "cmake/migrations.cpp.in"), {"migrations": steps})


def embedded(path: Path) -> str:
    numbers = re.sub(r"(.{120})", "\\1\n", "".join(f"0x{byte:02x}," for byte in path.read_bytes()))
    return (f"{{ static constexpr unsigned char bytes[] = {{\n{numbers}}};\n"
            f'files["{path.name}"].assign(std::begin(bytes), std::end(bytes)); }}\n')


def viewer() -> str:
    paths = [path for path in in_order(ROOT / "viewer", "*") if path.suffix in (".css", ".html", ".js")]
    return filled(read(ROOT / "cmake/viewer.cpp.in"), {"files": "".join(map(embedded, paths))})


def main(job: str, name: str, *folders: str) -> None:
    if job == "folders":
        found = {unit_of(path).relative_to(ROOT).as_posix() for path in (ROOT / name).rglob("*.cpp")}
        print("\n".join(sorted(found)))
        return
    text = unit(list(folders)) if job == "unit" else {"migrations": migrations, "viewer": viewer}[job]()
    # It runs in every build, so that a new file is noticed. Only a change may cause compiling.
    output = Path(name)
    if not output.exists() or read(output) != text:
        output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
