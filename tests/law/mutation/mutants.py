"""Small wrong versions of the law's source: a figure moved, a comparison flipped, a condition dropped."""

import ast
import copy
from collections import Counter
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path

import spreadable.law

LAW = Path(spreadable.law.__file__).parent
FILES = sorted(
    path.relative_to(LAW).as_posix()
    for pattern in (
        "allowances.py",
        "approved_plan.py",
        "common.py",
        "presumptions.py",
        "local/kewaunee.py",
        "nr*/[a-z]*.py",
    )
    for path in LAW.glob(pattern)
    if path.name != "record_keeping.py"
)
_FLIPS = {ast.Lt: (ast.LtE, ast.Gt), ast.LtE: (ast.Lt, ast.GtE), ast.Gt: (ast.GtE, ast.Lt), ast.GtE: (ast.Gt, ast.LtE)}
_ARITHMETIC = {"evaluate", "blame", "operands", "_may_be", "_OWN_RATE", "_A_LEAP_YEAR"}
_WORDING = {
    "summary",
    "reading",
    "label",
    "phrases",
    "means",
    "defines",
    "reworded",
    "annotation",
    "returns",
    "decorator_list",
}
"""A definition's `means` only lists figures and facts on its page."""


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    path: tuple
    """The attributes and indices that lead from the module to the node."""
    replacement: ast.AST

    def tree(self):
        return ast.fix_missing_locations(_replaced(parsed(self.file), self.path, self.replacement))


@cache
def parsed(file):
    return ast.parse((LAW / file).read_text(encoding="utf-8"))


def mutants():
    for file in FILES:
        seen = Counter()
        for path, node, within in _nodes(parsed(file), (), ""):
            for change, replacement in _changes(node):
                seen[name := f"{file}, {within}: {change}"] += 1
                yield Mutant(f"{name} ({seen[name]})" if seen[name] > 1 else name, file, path, replacement)


def _nodes(node, path, within):
    """Every node that states law, with the name of what it is a part of. Wording and arithmetic are passed over."""
    if isinstance(node, ast.JoinedStr) or _name(node) in _ARITHMETIC:
        return
    if isinstance(node, ast.keyword) and node.arg in _WORDING:
        return
    within = _name(node) or within
    yield path, node, within
    yield from _below(node, path, within)


def _below(node, path, within):
    for field, value in ast.iter_fields(node):
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if isinstance(child, ast.AST) and field not in _WORDING:
                is_a_link = field == "left" and _is_chain(node) and _is_chain(child, type(node.op))
                place = (*path, field) if index is None else (*path, field, index)
                yield from (_below if is_a_link else _nodes)(child, place, within)


def _name(node):
    match node:
        case ast.FunctionDef(name):
            return name
        case ast.Assign([target]):
            return ast.unparse(target)
        case ast.Call(keywords=[ast.keyword("name", name), *_]):
            return ast.unparse(name).removeprefix("f").strip("'")
    return None


def _changes(node):
    match node:
        case ast.Constant(bool(value)):
            yield f"{value} to {not value}", ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from ((f"{value} to {moved}", ast.Constant(moved)) for moved in (value - 1, value + 1))
        case ast.Compare(left, [operator], right) if type(operator) in _FLIPS:
            for flipped in (ast.Compare(left, [other()], right) for other in _FLIPS[type(operator)]):
                yield f"{ast.unparse(node)} to {ast.unparse(flipped)}", flipped
        case ast.Attribute(value, "yes" | "no" as answer):
            yield f"{ast.unparse(node)} reversed", ast.Attribute(value, {"yes": "no", "no": "yes"}[answer], ast.Load())
        case ast.UnaryOp(ast.Invert(), operand):
            yield f"{ast.unparse(node)} reversed", operand
        case ast.BinOp() if _is_chain(node):
            for dropped, rest in _less_one(_links(node, type(node.op))):
                yield dropped, reduce(lambda left, right: ast.BinOp(left, node.op, right), rest)
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()) if _is_a_list_of_things(items):
            yield from ((dropped, type(node)(rest, ast.Load())) for dropped, rest in _less_one(items))
        case ast.Call(function, arguments, keywords):
            if getattr(function, "attr", getattr(function, "id", None)) in ("is_", "all_of", "any_of"):
                yield from ((dropped, ast.Call(function, rest, keywords)) for dropped, rest in _less_one(arguments))
            for each in (each for each in keywords if each.arg in ("applies", "unless")):
                yield f"without {each.arg}", ast.Call(function, arguments, [k for k in keywords if k is not each])


def _is_chain(node, operators=ast.BitAnd | ast.BitOr):
    return isinstance(node, ast.BinOp) and isinstance(node.op, operators)


def _links(node, operator):
    return [*_links(node.left, operator), node.right] if _is_chain(node, operator) else [node]


def _is_a_list_of_things(items):
    names = all(isinstance(each, ast.Name | ast.Starred) for each in items)
    return names or all(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in items)


def _less_one(items):
    for place, item in enumerate(items if len(items) > 1 else ()):
        yield f"without {ast.unparse(item)}", [*items[:place], *items[place + 1 :]]


def _replaced(node, path, replacement):
    """A copy of the nodes along a path only."""
    if not path:
        return replacement
    step, *rest = path
    node = copy.copy(node)
    if isinstance(step, int):
        node[step] = _replaced(node[step], rest, replacement)
    else:
        setattr(node, step, _replaced(getattr(node, step), rest, replacement))
    return node
