"""Expands templates/*.java.j2 into Java sources, and lists all the API's sources for javac.

Usage: expand_templates.py OUTPUT_FOLDER

A template wraps each class in {% call source("api.types.Name") %}, with the name relative to ROOT_PACKAGE.
"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import jinja2

ROOT_PACKAGE = "uk.ac.manchester.tornado"
HERE = Path(__file__).resolve().parent


def expand(output: Path) -> None:
    def source(name: str, caller: Callable[[], str]) -> str:
        package, _, simple_name = f"{ROOT_PACKAGE}.{name}".rpartition(".")
        folder = output.joinpath(*package.split("."))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{simple_name}.java").write_text(f"package {package};\n\n{caller()}", encoding="utf-8")
        return ""

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(source=source, api=f"{ROOT_PACKAGE}.api")
    for name in environment.list_templates(filter_func=lambda name: name.endswith(".java.j2")):
        environment.get_template(name).render()


def module_declaration(sources: Iterable[Path]) -> str:
    """Exports every package that is not internal. The sources are relative to their root."""
    packages = {".".join(path.parent.parts) for path in sources if "internal" not in path.parts}
    return "module tornado.api {\n" + "".join(f"    exports {name};\n" for name in sorted(packages)) + "}\n"


def main(output: Path) -> None:
    expand(output)
    sources = {path: path.relative_to(root) for root in (HERE / "src", output) for path in sorted(root.rglob("*.java"))}
    module_info = output / "module-info.java"
    module_info.write_text(module_declaration(sources.values()), encoding="utf-8")
    (output / "sources.txt").write_text("".join(f'"{path}"\n' for path in [module_info, *sources]), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
