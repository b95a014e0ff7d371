"""Builds the law from mutated source, out of the true law's own objects wherever the two agree."""

import builtins
import dataclasses
import sys
from collections.abc import Mapping
from functools import cache
from types import ModuleType

from law.mutation.mutants import LAW, parsed

from spreadable.facts.fact import Fact
from spreadable.law import books, presumptions
from spreadable.law.rule import Book, Edition, Presumption, Provision
from spreadable.logic.conditions import Condition
from spreadable.logic.terms import Term

_KEPT = {f"spreadable.law.{name}" for name in ("rule", "overlay", "running_totals", "budget_terms")}
"""What the engine knows by identity."""
_WARNED = Presumption("a warning asks for this condition, and presumes nothing", presumptions.outside_the_counties, {})
_PARTS = (Book, Presumption, Provision, Condition, Term)


@dataclasses.dataclass(frozen=True)
class Version:
    """Every book of one edition."""

    edition: Edition
    books: dict[str, Book]
    presumptions: tuple[Presumption, ...]

    def law(self, names=None):
        law = books.Law(self.edition, [self.books[name] for name in (names.split(",") if names else self.books)])
        law.presumptions = (*self.presumptions, *(each for book in law.books for each in book.presumptions), _WARNED)
        return law


@cache
def true_law(edition):
    return _version(edition, books, presumptions, _TRUE_PARTS)


def mutated_law(mutant):
    importer = _Importer(mutant)
    mutated = importer.module(books.__name__)
    for edition in Edition:
        true_law(edition)
    parts = _Parts(_TRUE_PARTS)
    return [_version(edition, mutated, importer.module(presumptions.__name__), parts) for edition in Edition]


def _version(edition, books_module, presumed, parts):
    loaded = books_module.load(edition=edition).books
    return Version(edition, {book.name: parts(book) for book in loaded}, parts(presumed.PRESUMPTIONS))


class _Parts:
    """Keeps one object for all that are built alike, so that `is` tells what a mutation has touched."""

    def __init__(self, known=None):
        self._alike = dict(known._alike) if known else {}
        self._met = dict(known._met) if known else {}

    def __call__(self, value):
        if isinstance(value, tuple):
            return tuple(map(self, value))
        if not isinstance(value, _PARTS) or isinstance(value, Fact):
            return value
        if id(value) not in self._met:
            fields = {each.name: self(getattr(value, each.name)) for each in dataclasses.fields(value)}
            key = type(value).__name__, _key(tuple(fields.values()))
            if key not in self._alike:
                is_unchanged = all(_key(part) == _key(getattr(value, name)) for name, part in fields.items())
                self._alike[key] = value if is_unchanged else dataclasses.replace(value, **fields)
            self._met[id(value)] = value, self._alike[key]
        return self._met[id(value)][1]


def _key(value):
    if isinstance(value, tuple | Mapping):
        return tuple(map(_key, value.items() if isinstance(value, Mapping) else value))
    return id(value) if isinstance(value, _PARTS) else value


_TRUE_PARTS = _Parts()


class _Importer:
    """Runs the law's modules again, apart from `sys.modules`."""

    def __init__(self, mutant):
        self._mutant, self._modules = mutant, {}

    def module(self, name):
        if name not in self._modules:
            path = LAW.joinpath(*name.split(".")[2:])
            file = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).relative_to(LAW).as_posix()
            module = self._modules[name] = ModuleType(name)
            module.__builtins__ = vars(builtins) | {"__import__": self._import}
            code = compile(self._mutant.tree(), file, "exec") if file == self._mutant.file else _compiled(file)
            exec(code, vars(module))
        return self._modules[name]

    def _import(self, name, globals_=None, locals_=None, names=(), level=0):
        if not f"{name}.".startswith("spreadable.law.") or name in _KEPT:
            return builtins.__import__(name, globals_, locals_, names, level)
        module = self.module(name)
        for each in names:
            if f"{name}.{each}" in sys.modules:
                setattr(module, each, self.module(f"{name}.{each}"))
        return module


@cache
def _compiled(file):
    return compile(parsed(file), file, "exec")
