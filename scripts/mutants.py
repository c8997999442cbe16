"""Makes mutants: copies of a shader with one mechanical change each."""

import collections
import dataclasses
import hashlib
import pathlib
import re
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).resolve().parents[1]
FOLDERS = ["kernels", "configs/kernels/scan", "configs/kernels/radix-sort",
           "configs/kernels/subgroup-reduce"]

COMPARISONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<", "&": "|",
             "|": "&", "^": "|", "&&": "||", "||": "&&", "+=": "-=", "-=": "+=", "|=": "&=",
             "&=": "|=", "^=": "|="}
BOUNDS = {"min": "max", "max": "min"}

COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
# These lines configure the compiler and the bindings, and compute nothing.
DIRECTIVE = r"(?m)^(?:#(?!define \w+\S* +\S)|layout\().*"
NOT_DROPPED = r"(?:return\s|else\b|(?!if\b|for\b|UNROLL\b)\w+(?:\s+\w+)+\s*[=;,\[])"

# The kind of change, where it starts and ends, and what it puts there.
Change = tuple[str, int, int, str]


@dataclasses.dataclass(frozen=True)
class Mutant:
    id: str
    path: str
    kind: str
    line: int
    before: str
    after: str
    text: str

    def __str__(self) -> str:
        return (f"{self.id}  {self.path}:{self.line}  {self.kind}\n"
                f"    - {self.before}\n    + {self.after}")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: re.sub(r".", " ", found[0]), text)


def changed_tokens(code: str) -> Iterator[Change]:
    # The shaders have spaces around each binary operator, and around no unary one.
    for found in re.finditer(r"(?<=\s)[-+*/%<>=!&|^]+(?=\s)", code):
        for kind, table in (("comparison", COMPARISONS), ("operator", OPERATORS)):
            if found[0] in table:
                yield kind, *found.span(), table[found[0]]
    for found in re.finditer(r"[!~](?=[\w(])", code):
        yield "operator", *found.span(), ""
    for found in re.finditer(r"\b(?:min|max)(?=\()", code):
        yield "bound", *found.span(), BOUNDS[found[0]]
    for found in re.finditer(r"(?<![\w.])(?:0x[0-9A-F]+|\d+)(?=u?(?![\w.]))", code):
        value = int(found[0], 0)
        for other in (value + 1, value - 1):
            if 0 <= other < 2**32:
                yield "bound", *found.span(), f"0x{other:X}" if "x" in found[0] else str(other)


def dropped_statements(code: str) -> Iterator[Change]:
    """Declarations and returned values stay, since the shader would not compile without them."""
    code = blanked(r"(?m)^#(?:.*\\\n)*.*", code)
    start, braces, brackets = 0, 0, 0
    for at, letter in enumerate(code):
        braces += (letter == "{") - (letter == "}")
        brackets += (letter == "(") - (letter == ")")
        if letter in ";{}" and brackets == 0:
            statement = code[start:at + 1].lstrip()
            if letter == ";" and braces > 0 and not re.match(NOT_DROPPED, statement):
                yield "dropped statement", at + 1 - len(statement), at + 1, ""
            start = at + 1


def mutants_of(path: str) -> Iterator[Mutant]:
    text = (ROOT / path).read_text(encoding="utf-8")
    code = blanked(DIRECTIVE, blanked(COMMENT, text))
    seen: collections.Counter[tuple[str, str]] = collections.Counter()
    for kind, start, end, new in [*changed_tokens(code), *dropped_statements(code)]:
        first, last = text.rfind("\n", 0, start) + 1, text.index("\n", end)
        before = " ".join(text[first:last].split())
        after = " ".join((text[first:start] + new + text[end:last]).split())
        # An id names the change and not its line, so it outlasts edits to the rest of the file.
        name = f"{path.replace('kernels/', '')}@{digest(before, after, seen[before, after])[:6]}"
        seen[before, after] += 1
        yield Mutant(name, path, kind, text.count("\n", 0, start) + 1, before, after,
                     text[:start] + new + text[end:])


def all_mutants() -> list[Mutant]:
    files = sorted(file for folder in FOLDERS for file in (ROOT / folder).rglob("*")
                   if file.suffix in (".comp", ".glsl")
                   and file.parent.name not in ("harness", "export"))
    return [mutant for file in files for mutant in mutants_of(str(file.relative_to(ROOT)))]


def shuffled(mutants: list[Mutant], seed: int) -> list[Mutant]:
    """A random order, in which the first mutant of each folder is moved to the front."""
    order = sorted(mutants, key=lambda mutant: digest(seed, mutant.id))
    firsts = {pathlib.PurePath(mutant.path).parent: mutant.id for mutant in reversed(order)}
    return sorted(order, key=lambda mutant: mutant.id not in firsts.values())
