"""Turns rustdoc's JSON into facts.

Items are listed under the paths that users write, and types are given by their last name, so an
item may move to another module or crate as long as it is exported as before.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
AUTOMATIC = ["Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"]
# Programs on stable Rust can't name these.
UNSTABLE = ["Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"]


def facts(packages: list[str]) -> set[str]:
    crates = Crates()
    found: set[str] = set()
    for package in packages:
        name = package.replace("-", "_")
        crate = crates.get(name)
        found.update(crates.describe(crate, crate["index"][str(crate["root"])], name))
        found.update(f"{name} has the feature {it}" for it in crates.packages[name]["features"])
    # What `temperament` exports of the runtime's is listed once, under its own name.
    copies = {
        fact
        for fact in found
        if fact.startswith("temperament_runtime::") and fact.replace("_runtime::", "::", 1) in found
    }
    paths = {fact.split()[0] for fact in copies}
    return found - copies | {f"{path} is exported" for path in paths if path.count("::") == 1}


def is_routine(fact: str) -> bool:
    """Whether a new fact would only clutter the list of additions."""
    usual = [*AUTOMATIC, "Clone", "Copy", "Debug", "PartialEq", "Eq", "Hash"]
    return fact.endswith((" is exported", *(f" implements {name}" for name in usual)))


class Crates:
    def __init__(self) -> None:
        command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
        metadata = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        self.packages = {it["name"].replace("-", "_"): it for it in metadata["packages"]}
        self.folder = Path(metadata["target_directory"], "doc")
        self.read: dict[str, Json] = {}

    def get(self, name: str) -> Json:
        if name not in self.read:
            package = self.packages[name]["name"]
            command = ["cargo", "doc", "-q", "--no-deps", "--lib", "--all-features", "-p", package]
            rustdoc = str(Path(__file__).with_name("rustdoc"))
            subprocess.run(command, env=os.environ | {"RUSTDOC": rustdoc}, check=True)
            self.read[name] = json.loads((self.folder / f"{name}.json").read_text())
        return self.read[name]

    def resolve(self, crate: Json, identifier: int) -> tuple[Json, Json] | None:
        """An item with the crate that defines it, if that is one of ours."""
        if item := crate["index"].get(str(identifier)):
            return crate, item
        summary = crate["paths"][str(identifier)]
        if summary["path"][0] not in self.packages:
            return None
        other = self.get(summary["path"][0])
        for key, own in other["paths"].items():
            if (own["path"], own["kind"]) == (summary["path"], summary["kind"]):
                return other, other["index"][key]
        raise LookupError(summary["path"])

    def describe(self, crate: Json, item: Json, path: str) -> Iterator[str]:
        [(kind, inner)] = item["inner"].items()
        if kind == "module":
            for member in visible(crate, inner["items"]):
                yield from self.member(crate, member, path)
        elif kind == "function":
            yield f"{path} is {signature(inner)}"
            for iterator in as_iterator(crate, inner["sig"]["output"]):
                yield f"{path} is {signature(inner).rsplit(' -> ', 1)[0]} -> {iterator}"
            if inner["header"]["is_const"]:
                yield f"{path} is const"
        elif kind in ("constant", "assoc_const", "static", "type_alias"):
            yield f"{path} is a {kind} of {text(inner['type'])}"
        elif kind == "assoc_type":
            yield f"{path} is an associated type"
        elif kind == "struct_field":
            yield f"{path} is a field of {text(inner)}"
        elif kind in ("struct", "enum", "variant"):
            yield from self.data(crate, item, path)
        elif kind == "trait":
            members = [crate["index"][str(it)] for it in inner["items"]]
            needs = [it["name"] for it in members if not has_default(it)]
            yield f"{path} is a trait{generics(inner['generics'])}: {bounds(inner['bounds'])}, needing {sorted(needs)}"
            for member in visible(crate, inner["items"]):
                yield from self.describe(crate, member, f"{path}::{member['name']}")
            for block in visible(crate, inner["implementations"]):
                yield f"{path} is implemented for {text(block['inner']['impl']['for'])}"
        else:
            yield f"{path} is a {kind}"

    def member(self, crate: Json, item: Json, path: str) -> Iterator[str]:
        use = item["inner"].get("use")
        if use is None:
            yield from self.describe(crate, item, f"{path}::{item['name']}")
            return
        own = path if use["is_glob"] else f"{path}::{use['name']}"
        target = self.resolve(crate, use["id"])
        # A whole crate of ours is listed on its own, and so is `temperament`'s glob of one.
        if target is None or (target[1]["id"] == target[0]["root"] and not use["is_glob"]):
            yield f"{own} exports {use['source']}"
        elif not is_hidden(target[1]):
            yield from self.describe(*target, own)

    def data(self, crate: Json, item: Json, path: str) -> Iterator[str]:
        [(kind, inner)] = item["inner"].items()
        form = inner.get("kind", {"enum": inner.get("variants")})
        [(shape, content)] = form.items() if isinstance(form, dict) else [(form, [])]
        ids = content["fields"] if isinstance(content, dict) else content
        members = list(visible(crate, ids))
        yield f"{path} is a {shape} {kind}{generics(inner.get('generics'))}"
        is_stripped = isinstance(content, dict) and content["has_stripped_fields"]
        if "non_exhaustive" not in item["attrs"] and not is_stripped and len(members) == len(ids):
            # Users may build or match it whole, so even an addition breaks them.
            yield f"{path} has only {sorted(member['name'] for member in members)}"
        for member in members:
            yield from self.describe(crate, member, f"{path}::{member['name']}")
        for block in visible(crate, inner.get("impls", [])):
            impl = block["inner"]["impl"]
            if impl["trait"] is None:
                for member in visible(crate, impl["items"]):
                    yield from self.describe(crate, member, f"{path}::{member['name']}")
            elif not (impl["blanket_impl"] or impl["is_negative"] or named(impl["trait"]) in UNSTABLE):
                subject = text(impl["for"])
                other = "" if subject.split("<")[0] == item["name"] else f" for {subject}"
                yield f"{path} implements {named(impl['trait'])}{other}"


def visible(crate: Json, ids: list[int | None]) -> Iterator[Json]:
    items = (crate["index"].get(str(identifier)) for identifier in ids)
    return (item for item in items if item and not is_hidden(item))


def is_hidden(item: Json) -> bool:
    return "doc(hidden)" in json.dumps(item["attrs"])


def has_default(item: Json) -> bool:
    [(kind, inner)] = item["inner"].items()
    return bool(inner[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]])


def as_iterator(crate: Json, type_: Json) -> Iterator[str]:
    """The `impl Iterator` results that a named type of ours can take the place of."""
    item = crate["index"].get(str((type_ or {}).get("resolved_path", {}).get("id")))
    blocks = visible(crate, item["inner"].get("struct", {}).get("impls", []) if item else [])
    impls = (block["inner"]["impl"] for block in blocks)
    traits = {named(it["trait"]): it for it in impls if it["trait"] and not it["blanket_impl"]}
    for member in visible(crate, traits.get("Iterator", {}).get("items", [])):
        if member["name"] == "Item":
            yielded = text(member["inner"]["assoc_type"]["type"])
            yield from (f"impl {name}<Item = {yielded}>" for name in traits if name.endswith("Iterator"))


def signature(function: Json) -> str:
    inputs = ", ".join(text(kind) for _, kind in function["sig"]["inputs"])
    unsafe = "unsafe " * function["header"]["is_unsafe"]
    return f"{unsafe}fn{generics(function['generics'])}({inputs}) -> {text(function['sig']['output'])}"


def generics(all_: Json) -> str:
    """Parameters and `where` clauses alike, since moving a bound between them changes nothing."""
    parts: list[str] = []
    for parameter in all_["params"] if all_ else []:
        kind = parameter["kind"].get("type", {})
        if not kind.get("is_synthetic"):
            parts.append(parameter["name"])
            parts.extend(f"{parameter['name']}: {bounds([it])}" for it in kind.get("bounds", []))
    for clause in all_["where_predicates"] if all_ else []:
        if bound := clause.get("bound_predicate"):
            parts.extend(f"{text(bound['type'])}: {bounds([it])}" for it in bound["bounds"])
    return f"<{', '.join(sorted(parts))}>" if parts else ""


def bounds(all_: list[Json]) -> str:
    traits = (named(it["trait_bound"]["trait"]) for it in all_ if "trait_bound" in it)
    return " + ".join([*sorted(traits), *(it["outlives"] for it in all_ if "outlives" in it)])


def named(path: Json) -> str:
    name: str = path["path"].split("::")[-1]
    arguments = path["args"] or {}
    if call := arguments.get("parenthesized"):
        return f"{name}({', '.join(map(text, call['inputs']))}) -> {text(call['output'])}"
    angled = arguments.get("angle_bracketed", {"args": [], "constraints": []})
    parts = [text(it["type"]) for it in angled["args"] if "type" in it]
    for constraint in angled["constraints"]:
        equal = constraint["binding"].get("equality")
        value = text(equal["type"]) if equal else bounds(constraint["binding"]["constraint"])
        parts.append(f"{constraint['name']} = {value}")
    return f"{name}<{', '.join(parts)}>" if parts else name


def text(type_: Json) -> str:
    """A type, without its lifetimes unless they are static."""
    if type_ is None:
        return "()"
    [(kind, inner)] = type_.items()
    match kind:
        case "primitive" | "generic":
            return str(inner)
        case "resolved_path":
            return named(inner)
        case "borrowed_ref":
            static = "'static " * (inner["lifetime"] == "'static")
            return f"&{static}{'mut ' * inner['is_mutable']}{text(inner['type'])}"
        case "tuple":
            return f"({', '.join(map(text, inner))})"
        case "slice":
            return f"[{text(inner)}]"
        case "array":
            return f"[{text(inner['type'])}; {inner['len']}]"
        case "impl_trait":
            return f"impl {bounds(inner)}"
        case "dyn_trait":
            return "dyn " + " + ".join(named(it["trait"]) for it in inner["traits"])
        case "qualified_path":
            return f"{text(inner['self_type'])}::{inner['name']}"
        case "function_pointer":
            return signature(inner | {"generics": None})
    raise ValueError(f"this script can't write a {kind} yet")
