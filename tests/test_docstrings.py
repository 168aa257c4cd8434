"""An editor's help is enough to use every public name, and every docstring's examples show true output."""

import doctest
import inspect
import pkgutil
import re
from functools import cached_property
from importlib import import_module
from types import UnionType
from typing import Any, ForwardRef, Union, get_args, get_origin

import pytest
from numpydoc.docscrape import NumpyDocString

import heldout
from heldout import metrics, ux

# Users are handed these and never construct them, so they list their attributes in place of parameters.
RESULTS = {"Evaluation", "Ranking", "Result", "Selection", "Split"}


def is_ours(item):
    return (getattr(item, "__module__", None) or "").partition(".")[0] == "heldout"


def getter_of(item):
    """The function behind a property, or None for anything else."""
    if isinstance(item, cached_property):
        return item.func
    return item.fget if isinstance(item, property) else None


def public_members(cls):
    for name, member in inspect.getmembers(cls):
        function = getter_of(member) or member
        if not name.startswith("_") and inspect.isroutine(function) and is_ours(function):
            yield name, member


def public_surface():
    for module in (heldout, metrics, ux):
        for name in module.__all__:
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            if callable(item) or inspect.ismodule(item):
                yield path, item
            if inspect.isclass(item):
                yield from ((f"{path}.{member_name}", member) for member_name, member in public_members(item))


def docstring_of(item):
    """A method may inherit its docstring. A class may not, as its parent's describes something else."""
    return inspect.cleandoc(item.__doc__ or "") if inspect.isclass(item) else inspect.getdoc(item) or ""


def all_examples():
    """Each docstring's examples once. Public ones get no names for free, so that they also run when pasted."""
    by_docstring = {}
    for name, item in PUBLIC.items():
        text = docstring_of(item)
        by_docstring.setdefault(text, doctest.DocTestParser().get_doctest(text, {"__name__": "example"}, name, name, 0))
    for module in pkgutil.walk_packages(heldout.__path__, "heldout."):
        if module.name != "heldout.__main__":
            for test in doctest.DocTestFinder().find(import_module(module.name)):
                by_docstring.setdefault(inspect.cleandoc(test.docstring), test)
    return [test for test in by_docstring.values() if test.examples]


PUBLIC = dict(public_surface())


def is_any(annotation):
    """`Any`, alone or in a union, also where the annotation is quoted."""
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        return bool({"Any", "typing.Any"} & set(re.sub(r"\[.*\]|\s", "", annotation).split("|")))
    if get_origin(annotation) in (Union, UnionType):
        return any(map(is_any, get_args(annotation)))
    return annotation is Any


def annotation_faults(name, annotation):
    if annotation is inspect.Signature.empty:
        yield f"{name} is not annotated"
    elif is_any(annotation):
        yield f"{name} is annotated as Any"


def entry_faults(doc, section):
    for entry in doc[section]:
        if not entry.type:
            yield f"{section}: {entry.name} has no type"
        if not "".join(entry.desc).strip():
            yield f"{section}: {entry.name or entry.type} has no description"


def listed_names(doc, section):
    return [name.strip(" \\*") for entry in doc[section] for name in entry.name.split(",")]


def parameters_of(item):
    if inspect.isclass(item) and issubclass(item, Exception) and not is_ours(item.__init__):
        return {"message": inspect.Parameter("message", inspect.Parameter.POSITIONAL_ONLY, annotation=str)}
    return {name: parameter for name, parameter in inspect.signature(item).parameters.items() if name != "self"}


def parameter_faults(item, doc):
    parameters, listed = parameters_of(item), listed_names(doc, "Parameters")
    if sorted(listed) != sorted(parameters):
        yield f"Parameters lists {listed}, but the signature has {list(parameters)}"
    yield from entry_faults(doc, "Parameters")
    for name, parameter in parameters.items():
        yield from annotation_faults(name, parameter.annotation)


def has_attribute(cls, name):
    owners = list(filter(is_ours, cls.__mro__))
    if hasattr(cls, name) or any(name in inspect.get_annotations(owner) for owner in owners):
        return True
    return any(re.search(rf"\bself\.{re.escape(name)}\b", inspect.getsource(owner)) for owner in owners)


def attribute_faults(cls, doc):
    if not doc["Attributes"]:
        yield "no Attributes"
    yield from entry_faults(doc, "Attributes")
    for name in listed_names(doc, "Attributes"):
        if not has_attribute(cls, name):
            yield f"Attributes: {name} does not exist"


def return_faults(function, doc):
    annotation = inspect.signature(function).return_annotation
    yield from annotation_faults("the return", annotation)
    section = "Yields" if doc["Yields"] else "Returns"
    if annotation not in (None, "None") and not doc[section]:
        yield "no Returns"
    yield from entry_faults(doc, section)


def faults(name, item):
    doc = NumpyDocString(docstring_of(item))
    if not "".join(doc["Summary"]).strip():
        yield "no summary"
    if inspect.ismodule(item):
        return
    if getter := getter_of(item):
        yield from annotation_faults("the property", inspect.signature(getter).return_annotation)
        return
    is_result = inspect.isclass(item) and item.__name__ in RESULTS
    if is_result:
        yield from attribute_faults(item, doc)
    if not is_result or doc["Parameters"]:
        yield from parameter_faults(item, doc)
    if not inspect.isclass(item):
        yield from return_faults(item, doc)
    if not doctest.DocTestParser().get_examples("\n".join(doc["Examples"])):
        yield "no doctest under Examples"
    if name.rpartition(".")[0] == "heldout.metrics" and "y_true" in parameters_of(item):
        yield from (f"no {section}" for section in ("Notes", "References") if not "".join(doc[section]).strip())


@pytest.mark.parametrize("name", PUBLIC)
def test_docstring(name):
    if messages := list(faults(name, PUBLIC[name])):
        pytest.fail("\n".join(messages), pytrace=False)


@pytest.mark.usefixtures("example_folder")
@pytest.mark.parametrize("examples", all_examples(), ids=lambda examples: examples.name)
def test_examples(examples):
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    outcome = runner.run(examples, out=report.append)
    if outcome.failed:
        pytest.fail("".join(report), pytrace=False)
    assert not all(example.options.get(doctest.SKIP) for example in examples.examples)


def test_the_surface_holds_what_is_lazy_inherited_or_built_at_import():
    assert {"heldout.Tuned.fit", "heldout.KFold.split", "heldout.ux.Result.checks", "heldout.metrics.f1"} <= set(PUBLIC)
    assert "heldout.Tuned.get_params" not in PUBLIC


def test_a_poor_docstring_is_found_out():
    def careless(y_true: Any | None, weight, **options: "Any") -> float:
        """
        Parameters
        ----------
        y_true
            The truth.
        weights : array
        """

    assert list(faults("heldout.metrics.careless", careless)) == [
        "no summary",
        "Parameters lists ['y_true', 'weights'], but the signature has ['y_true', 'weight', 'options']",
        "Parameters: y_true has no type",
        "Parameters: weights has no description",
        "y_true is annotated as Any",
        "weight is not annotated",
        "options is annotated as Any",
        "no Returns",
        "no doctest under Examples",
        "no Notes",
        "no References",
    ]


def test_help_shows_type_aliases_by_their_names():
    functions = {name: item for name, item in PUBLIC.items() if inspect.isfunction(item)}
    assert [name for name, item in functions.items() if "numpy._typing" in str(inspect.signature(item))] == []
