"""Prints what the project requires, one a line for `pip install -r`, from its own declarations."""

import argparse
import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def cmake_requirement() -> str:
    script = (ROOT / "streamsort/_native/CMakeLists.txt").read_text()
    (least,) = re.findall(r"cmake_minimum_required\(VERSION (\d+\.\d+)", script)
    return f"cmake>={least}"


def at_floor(requirement: str) -> str:
    """Pins the requirement to the least version that it allows."""
    package, semicolon, marker = requirement.partition(";")
    match = re.fullmatch(r"([\w.-]+)[>=]=([\d.]+)", package)
    if not match:
        raise SystemExit(f"{requirement!r} declares no floor; write NAME>=VERSION")
    return f"{match[1]}=={match[2]}{semicolon}{marker}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="?", default="", help="as in pip: test,cluster")
    parser.add_argument("--floors", action="store_true", help="pin all but the extras to them")
    arguments = parser.parse_args()

    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project = declared["project"]
    needed = [*declared["build-system"]["requires"], cmake_requirement(), *project["dependencies"]]
    if arguments.floors:
        needed = [at_floor(requirement) for requirement in needed]
    for extra in filter(None, arguments.extras.split(",")):
        needed += project["optional-dependencies"][extra]
    print(*needed, "ninja", sep="\n")


if __name__ == "__main__":
    main()
