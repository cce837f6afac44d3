"""Checks that the crate's modules are layered and that no files import each other in a cycle.

A top-level module may import only those that src/lib.rs declares before it. Imports are resolved
through re-exports to the file that defines the item. A mod.rs may import its own submodules.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ModulePath = tuple[str, ...]

SOURCE_DIRECTORY = Path(__file__).resolve().parent.parent / "src"
USE_DECLARATION = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"(?<![\w:])(?:crate|super)(?:::\w+)+")


def flatten_use_tree(tree: str) -> Iterator[ModulePath]:
    """Yields each path of a `use` tree."""
    prefixes: list[ModulePath] = [()]
    for path, delimiter in re.findall(
        r"([^{},]*)([{},]|$)", re.sub(r" as \w+|\s", "", tree)
    ):
        segments = prefixes[-1] + tuple(
            part for part in path.split("::") if part not in ("", "self")
        )
        if delimiter == "{":
            prefixes.append(segments)
        elif path:
            yield segments
        if delimiter == "}":
            prefixes.pop()


def read_modules() -> dict[ModulePath, str]:
    """Returns the code of each library module, without comments and unit tests."""
    modules = {}
    for file in SOURCE_DIRECTORY.rglob("*.rs"):
        parts = file.relative_to(SOURCE_DIRECTORY).with_suffix("").parts
        if parts[0] != "bin" and parts[-1] != "tests":
            code = file.read_text().split("#[cfg(test)]\nmod tests")[0]
            module = parts[:-1] if parts[-1] in ("mod", "lib") else parts
            modules[module] = re.sub(r"(?m)^\s*//.*$", "", code)
    return modules


class ImportGraph:
    """The imports between the files of the library."""

    def __init__(self) -> None:
        self.modules = read_modules()
        self.reexports: dict[ModulePath, ModulePath] = {}
        self.imports: dict[ModulePath, list[ModulePath]] = {}
        for module, code in self.modules.items():
            inline_paths = INLINE_PATH.findall(USE_DECLARATION.sub("", code))
            paths = [tuple(path.split("::")) for path in inline_paths]
            for visibility, tree in USE_DECLARATION.findall(code):
                for path in flatten_use_tree(tree):
                    self.reexports[(*module, path[-1])] = self.make_absolute(
                        module, path
                    )
                    if not visibility:
                        paths.append(path)
            self.imports[module] = [self.make_absolute(module, path) for path in paths]

    def make_absolute(self, module: ModulePath, path: ModulePath) -> ModulePath:
        """Returns `path` relative to the crate root, or the root itself for another crate's path."""
        if path[0] == "crate":
            return path[1:]
        if path[0] == "super":
            return module[: -path.count("super")] + path[path.count("super") :]
        return module + path if (*module, path[0]) in self.modules else ()

    def find_defining_module(self, path: ModulePath) -> ModulePath:
        """Returns the module that defines the item at the absolute `path`."""
        length = max(n for n in range(len(path) + 1) if path[:n] in self.modules)
        target = (
            self.reexports.get(path[: length + 1], path) if length < len(path) else path
        )
        return path[:length] if target == path else self.find_defining_module(target)

    def list_dependencies(self, module: ModulePath) -> set[ModulePath]:
        """Returns the modules that `module` imports, other than the root and its own submodules."""
        targets = {self.find_defining_module(path) for path in self.imports[module]}
        return {
            target for target in targets if target and target[: len(module)] != module
        }


def list_violations(graph: ImportGraph) -> Iterator[str]:
    """Yields a message for each import from a later layer, and for one cycle if there is any."""
    layers = re.findall(r"mod (\w+);", graph.modules[()])
    dependencies = {
        module: graph.list_dependencies(module) for module in graph.modules if module
    }
    for module, targets in sorted(dependencies.items()):
        for target in sorted(targets):
            if layers.index(target[0]) > layers.index(module[0]):
                yield f"{'::'.join(module)} imports the later layer {'::'.join(target)}"
    try:
        TopologicalSorter(dependencies).prepare()
    except CycleError as error:
        yield "import cycle: " + " -> ".join(
            "::".join(module) for module in reversed(error.args[1])
        )


if __name__ == "__main__":
    sys.exit("\n".join(list_violations(ImportGraph())) or None)
