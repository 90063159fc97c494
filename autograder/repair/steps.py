"""Small repairs to a rebuilt notebook. Each changes the pieces in place and notes what it did."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from autograder import cells
from autograder.cells import Cell
from autograder.repair.matching import asked_names, likeness, match_cells
from autograder.repair.names import names_in, parse, statements
from autograder.repair.reading import Written
from autograder.repair.rebuild import Piece, describe, rebuild

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)


def repair(
    release: list[Cell], originals: dict[str, str], handed_in: list[Written]
) -> tuple[list[Piece], list[str]]:
    notes: list[str] = []
    pieces = rebuild(release, originals, handed_in, match_cells(release, handed_in), notes)
    for step in (
        adopt_stray_code,
        adopt_stray_text,
        offer_unplaced_text,
        drop_leftover_stubs,
        define_before_use,
    ):
        step(pieces, notes)
    return pieces, list(dict.fromkeys(notes))


def _answers(pieces: list[Piece]) -> list[tuple[Piece, Cell]]:
    return [(piece, piece.released) for piece in pieces if piece.released and cells.is_answer(piece.released)]


def _until_next_test(pieces: list[Piece], start: Piece) -> list[Piece]:
    return list(takewhile(lambda piece: not piece.is_test, pieces[pieces.index(start) :]))


def adopt_stray_code(pieces: list[Piece], notes: list[str]) -> None:
    """An exercise whose own cell is untouched takes its answer from the added cell that defines it."""
    asked = Counter(name for _, cell in _answers(pieces) for name in asked_names(cell))
    for piece, cell in _answers(pieces):
        own = {name for name in asked_names(cell) if asked[name] == 1}
        if piece.by_student or not own:
            continue
        strays = [
            p for p in pieces if p.released is None and p.kind == "code" and own & names_in(p.text).defined
        ]
        if strays:
            # A stray that already runs before the check is moved; one elsewhere may be needed there too.
            in_place = [stray for stray in strays if stray in _until_next_test(pieces, piece)]
            best = max(in_place or strays, key=partial(_fit, stub=cell["source"], others=asked.keys() - own))
            piece.text, piece.by_student = best.text, True
            if in_place:
                at = pieces.index(best)
                pieces[at] = piece
                pieces.remove(piece)
            notes.append(f"The answer for {describe(cell)} was found in another cell.")


def _fit(stray: Piece, stub: str, others: set[str]) -> tuple[bool, float]:
    return not others & names_in(stray.text).defined, likeness(stray.text, stub)


def adopt_stray_text(pieces: list[Piece], notes: list[str]) -> None:
    """A written answer in cells next to its own is part of that answer, so it never counts as blank."""
    for piece, cell in _answers(pieces):
        if not cells.is_reflection(cell):
            continue
        at = pieces.index(piece)
        above = list(takewhile(lambda p: p.released is None, reversed(pieces[:at])))[::-1]
        below = list(takewhile(lambda p: p.released is None, pieces[at + 1 :]))
        around = [p for p in [*above, piece, *below] if p.by_student]
        if piece.kind == "code":
            piece.by_student = bool(around)
            continue
        if piece.by_student:
            around = [p for p in around if p.kind != "code"]
        if around and around != [piece]:
            piece.text, piece.by_student = "\n\n".join(p.text for p in around), True
            piece.attachments = {name: data for p in around for name, data in p.attachments.items()}
            pieces[:] = [p for p in pieces if p is piece or p.kind == "code" or p not in around]
            notes.append(f"Text next to cell {describe(cell)} was added to that answer.")


def offer_unplaced_text(pieces: list[Piece], notes: list[str]) -> None:
    """Where a reflection's cell is gone, any text of the student's may be its answer, so a person decides."""
    unplaced = [piece.text for piece in pieces if piece.released is None and piece.kind != "code"]
    for piece, cell in _answers(pieces):
        if unplaced and piece.was_missing and piece.kind == "markdown" and not piece.by_student:
            piece.text, piece.by_student = "\n\n".join(unplaced), True
            notes.append(f"Your own text cells were passed to the marker in place of cell {describe(cell)}.")


def drop_leftover_stubs(pieces: list[Piece], notes: list[str]) -> None:
    """Disarm the stub's own `raise NotImplementedError()` where an answer was written around it."""
    for piece, cell in _answers(pieces):
        tree, stub = parse(piece.text), parse(cell["source"])
        if piece.kind != "code" or not piece.by_student or tree is None or stub is None:
            continue
        given = {(scope_name, node.col_offset): block for scope_name, block, node, _ in _stub_raises(stub)}
        lines = piece.text.split("\n")
        for scope_name, block, node, returns in _stub_raises(tree):
            was = given.get((scope_name, node.col_offset))
            falls_through_on_purpose = node is block[-1] and returns
            line = lines[node.lineno - 1]
            alone = line.lstrip().startswith("raise") and node.lineno == node.end_lineno and ";" not in line
            if was and alone and _code_size(block) > _code_size(was) and not falls_through_on_purpose:
                lines[node.lineno - 1] = line.replace("raise", "pass  # raise", 1)
                notes.append(f"A leftover `raise NotImplementedError()` in {describe(cell)} was ignored.")
        piece.text = "\n".join(lines)


def _code_size(block: list[ast.stmt]) -> int:
    code = (
        node for node in block if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    )
    return sum(1 for node in code for _ in ast.walk(node))


def _stub_raises(tree: ast.Module) -> Iterator[tuple[str, list[ast.stmt], ast.Raise, bool]]:
    for scope in tree.body:
        in_function = isinstance(scope, ast.FunctionDef | ast.ClassDef)
        for parent in ast.walk(scope):
            block = getattr(parent, "body", None)
            for node in block if isinstance(block, list) else []:
                raised = getattr(node.exc, "func", node.exc) if isinstance(node, ast.Raise) else None
                if isinstance(raised, ast.Name) and raised.id == "NotImplementedError":
                    returns = any(isinstance(part, ast.Return) for part in ast.walk(parent))
                    yield getattr(scope, "name", "") if in_function else "", block or [], node, returns


def define_before_use(pieces: list[Piece], notes: list[str]) -> None:
    """Copy up a definition that the student ran first but keeps further down."""
    code = [piece for piece in pieces if piece.kind == "code"]
    own = [piece for piece in code if piece.by_student]
    bound = set(vars(builtins))
    for piece in code:
        names = names_in(piece.text)
        if piece.by_student and names.read - bound - names.bound:
            in_time = {n for p in _until_next_test(code, piece) for n in names_in(p.text).bound}
            wanted = (names.read_at_once - names.bound) | (names.read_on_call - in_time)
            if copied := _definitions(wanted - bound, own[own.index(piece) + 1 :], bound):
                pieces.insert(pieces.index(piece), Piece("code", "\n".join(copied)))
                shown = ", ".join(sorted(names_in("\n".join(copied)).bound))
                notes.append(f"{shown} is used above the cell that defines it, so it was defined earlier.")
        bound |= names.bound


def _definitions(wanted: frozenset[str], later: list[Piece], bound: set[str]) -> list[str]:
    """The first later statement that sets each wanted name, and those that they need. Adds to `bound`."""
    found = [
        code for piece in later for node, code in statements(piece.text) if isinstance(node, _DEFINITIONS)
    ]
    first = {name: at for at in reversed(range(len(found))) for name in names_in(found[at]).bound}
    chosen: set[int] = set()
    waiting = set(wanted)
    while waiting:
        name = waiting.pop()
        if name in first and name not in bound:
            chosen.add(first[name])
            bound |= names_in(found[first[name]]).bound
            waiting |= names_in(found[first[name]]).read
    return [found[at] for at in sorted(chosen)]
