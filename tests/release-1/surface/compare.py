"""Lists the public API, one fact a line, and compares it with release 1's listing.

Each fact that a program can rely on is a line of its own, so a break is a line that has gone.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import rust

HERE = Path(__file__).parent


def output(*command: str | Path, given: str | None = None) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def c_header() -> set[str]:
    header = "crates/capi/include/temperament.h"
    macros = output("gcc", "-E", "-dM", header).splitlines()
    facts = {macro for macro in macros if macro.startswith("#define TMT_")}
    # A level includes those below it.
    [level] = [int(fact.split()[-1]) for fact in facts if " TMT_API_LEVEL " in fact]
    facts.update(f"#define TMT_API_LEVEL {lower}" for lower in range(1, level))
    declaration, depth = "", 0
    for letter in " ".join(output("gcc", "-E", "-P", header).split()):
        declaration += letter
        depth += (letter == "{") - (letter == "}")
        is_inline = declaration.lstrip().startswith("static inline")
        if depth == 0 and letter == ("}" if is_inline else ";"):
            if "tmt" in declaration.lower():
                # A parameter's name, and the word `struct` before its type, promise nothing.
                fact = re.sub(r"(?<=[ *])\w+(?=[,)])", "", declaration.split(") {")[0] + ")" * is_inline)
                facts.add(re.sub(r" +(?=[,)])|(?<!typedef )\bstruct ", "", fact).strip())
            declaration = ""
    return facts


def csharp_wrapper() -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "list.exe")
        sources = [HERE / "Listing.cs", *Path("crates/capi/csharp").glob("*.cs")]
        output("mcs", "-warn:4", "-warnaserror", f"-out:{program}", *sources)
        return set(output("mono", program).splitlines())


PARTS: dict[str, Callable[[], set[str]]] = {
    "rust": lambda: rust.facts(["temperament", "temperament-runtime"]),
    "bevy": lambda: rust.facts(["bevy_temperament"]),
    "c": c_header,
    "csharp": csharp_wrapper,
}


def main(arguments: list[str]) -> int:
    names = [name for name in arguments if name != "--write"] or list(PARTS)
    if unknown := set(names) - set(PARTS):
        print(f"unknown part {min(unknown)}; there are {', '.join(PARTS)}", file=sys.stderr)
        return 2
    losses = 0
    for name in names:
        listing, now = HERE.parent / "fixtures" / f"api-{name}.txt", PARTS[name]()
        if "--write" in arguments:
            listing.write_text("".join(f"{fact}\n" for fact in sorted(now)))
        then = set(listing.read_text().splitlines())
        gone, new = sorted(then - now), sorted(now - then)
        for fact in new:
            if not rust.is_routine(fact):
                print(f"  new   {fact}")
        for fact in gone:
            print(f"  GONE  {fact}")
        print(f"{name}: {len(then) - len(gone)} kept, {len(new)} new, {len(gone)} gone or changed")
        losses += len(gone)
    return 1 if losses else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
