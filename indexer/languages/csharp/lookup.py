"""What a simple name means: by the enclosing types and namespaces, then by the usings of each."""

from typing import NamedTuple

from ....graph.model import Kind
from ...facts import NAMESPACE, Trait
from ...facts.expressions import Attribute, Expr, InstanceOf, Provided, Self, Shared, Tuple
from ...folders import folder_of, folders_above, suffix_of
from ...resolver.evaluator import Evaluator
from ...resolver.memo import STEP, memoized
from ...resolver.overloads import take_the_same, without_stand_ins
from ...resolver.values import Class, Instance, Items, Module
from ...resolver.view import CLASSES, Declaration, File
from .projects import IMPLICIT_USINGS, globals_of, project_of
from .vocabulary import GLOBAL_ALIASES, GLOBAL_USINGS, NAME, VIEW_IMPORTS, nested_types


class Imports(NamedTuple):
    """What one step outwards makes visible."""

    namespaces: tuple[str, ...] = ()
    types: tuple[Declaration, ...] = ()  # by `using static`


def _imports_of(items: Items) -> Imports:
    distinct = dict.fromkeys(items)
    return Imports(
        tuple(each.place.removeprefix(NAMESPACE) for each in distinct if type(each) is Module),
        tuple(each for each in distinct if type(each) is Declaration),
    )


@memoized(STEP, when_cut=Imports())
def _imported(evaluator: Evaluator, file: File, usings: Tuple) -> Imports:
    return _imports_of(tuple(item for each in usings.items for item in evaluator.lookup(file, each)))


@memoized(STEP, when_cut=Imports())
def _imported_everywhere(evaluator: Evaluator, project: str | None) -> Imports:
    offered = globals_of(evaluator, GLOBAL_USINGS, project)
    items = [item for _, file, expr in offered for item in evaluator.lookup(file, expr)]
    return _imports_of((*items, *(Module(NAMESPACE + each) for each in IMPLICIT_USINGS)))


def steps_outwards(evaluator: Evaluator, file: File, surroundings: Expr) -> list[Imports]:
    """Without the enclosing types. The project's usings stand beside those at the top of the file."""
    steps = []
    for place in map(file.nodes.get, _places(file, surroundings)):
        if type(place) is Shared:
            steps.append(Imports((place.namespace,)))
        elif type(place) is Tuple:
            steps.append(_imported(evaluator, file, place))
    if suffix_of(file.path) in VIEW_IMPORTS:
        steps[:0] = _around_a_view(evaluator, file)
    everywhere = _imported_everywhere(evaluator, project_of(evaluator.view, file.path))
    last = steps.pop() if steps and steps[-1] != Imports(("",)) else Imports()
    return [*steps, Imports(*(tuple(dict.fromkeys(a + b)) for a, b in zip(last, everywhere, strict=True)))]  # pyright: ignore[reportArgumentType]


@memoized(STEP)
def _around_a_view(evaluator: Evaluator, file: File) -> list[Imports]:
    """A Razor view is in the namespace of its code-behind, and has the usings of the import files above it."""
    view, steps = evaluator.view, []
    behind = view.file(f"{file.path}.cs") if view.is_file(f"{file.path}.cs") else None
    for owner in behind.facts.members if behind else ():
        if behind and owner.startswith(NAMESPACE) and view.member_names(behind, owner):
            steps.append(Imports((owner.removeprefix(NAMESPACE),)))
    paths = (folder + VIEW_IMPORTS[suffix_of(file.path)] for folder in folders_above(folder_of(file.path)))
    texts = (view.manifest(path) for path in paths)
    return [*steps, Imports(tuple(dict.fromkeys(namespace for text in texts for namespace in text.split())))]


def _places(file: File, surroundings: Expr) -> tuple[Expr, ...]:
    return node.items if type(node := file.nodes[surroundings]) is Tuple else ()


def _types(items: Items, arity: int) -> Items:
    """`Result` and `Result<T>` are two names."""
    return tuple(
        each
        for each in items
        if type(each) is Declaration and each.kind in CLASSES and len(each.definition.type_parameters) == arity
    )


def _in_namespace(evaluator: Evaluator, file: File, namespace: str, name: str, arity: int) -> Items:
    if not evaluator.modules.member(file.language, NAMESPACE + namespace, name):
        return ()
    items = evaluator.namespaces.shared(file, namespace, name)
    return _types(items, arity) or tuple(each for each in items if type(each) is Module and not arity)


def _in_type(evaluator: Evaluator, owner: Declaration, name: str, arity: int) -> Items:
    """Bases are asked last and seldom, since their own names are looked up here."""
    if not evaluator.view.postings(nested_types(name)):
        return ()
    own = _types(evaluator.hierarchy.own_member(owner, name), arity)
    if own and not any(type(each) is Declaration and each.traits & Trait.PART for each in own):
        return own
    found = evaluator.hierarchy.definers(list(evaluator.hierarchy.mro(owner).types), name)
    return without_stand_ins(_types(found, arity))[:1]


def in_surroundings(evaluator: Evaluator, file: File, node: Provided) -> Items:
    written = file.nodes[node.context]
    assert type(written) is InstanceOf
    for place in map(file.nodes.get, _places(file, written.type)):
        for owner in evaluator.lookup(file, place.type) if type(place) is Self else ():
            if type(owner) is Declaration and (found := _in_type(evaluator, owner, node.name, len(written.arguments))):
                return found
    return _external_types(evaluator, file, node, written)


@memoized(STEP)
def _external_types(evaluator: Evaluator, file: File, node: Provided, written: InstanceOf) -> Items:
    name, arity = node.name, len(written.arguments)
    places = map(file.nodes.get, _places(file, written.type))
    enclosing = [(each.namespace,) for each in places if type(each) is Shared]
    for step in steps_outwards(evaluator, file, written.type):
        found = tuple(item for each in step.namespaces for item in _in_namespace(evaluator, file, each, name, arity))
        if step.namespaces not in enclosing:  # a using brings no namespaces
            found = tuple(each for each in found if type(each) is not Module)
        for owner in step.types:
            found += _in_type(evaluator, owner, name, arity) or (
                _statics(evaluator, owner, name) if node.provider == NAME else ()
            )
        if found:
            return tuple(dict.fromkeys(found))
    aliases = globals_of(evaluator, GLOBAL_ALIASES, project_of(evaluator.view, file.path))
    return next((evaluator.lookup(home, expr) for alias, home, expr in aliases if alias == name and not arity), ())


def _statics(evaluator: Evaluator, owner: Declaration, name: str) -> Items:
    member = evaluator.hierarchy.member(owner, name)
    return tuple(each for each in (member.items if member else ()) if _is_static(each))


def _is_static(item: object) -> bool:
    return type(item) is Declaration and bool(item.traits & Trait.STATIC or item.kind in CLASSES)


def within(evaluator: Evaluator, file: File, node: Provided) -> Items:
    written = file.nodes[node.context]
    assert type(written) is InstanceOf
    found: Items = ()
    for outer in evaluator.lookup(file, written.type):
        if type(outer) is Module:
            namespace = outer.place.removeprefix(NAMESPACE)
            found += _in_namespace(evaluator, file, namespace, node.name, len(written.arguments))
        elif type(outer) is Declaration:
            found += _in_type(evaluator, outer, node.name, len(written.arguments))
    return found


def static_side(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """In `Color.Red` beside a property `Color`, the type is meant if the member needs no instance."""
    access = file.nodes[node.context]
    assert type(access) is Attribute
    types = evaluator.lookup(file, access.of)
    return tuple(each for each in types if type(each) is Declaration and _statics(evaluator, each, access.name))


def class_of(evaluator: Evaluator, file: File, node: Provided) -> Items:
    values = evaluator.evaluate(file, node.context)
    classes = (each.declaration for each in values if type(each) is Instance or type(each) is Class)
    return tuple(dict.fromkeys(each for each in classes if each.kind == Kind.CLASS))


def other_parts(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """The part that stands for the whole uses all parts, so what uses the type depends on each."""
    hierarchy = evaluator.hierarchy
    for own in evaluator.lookup(file, node.context):
        if type(own) is Declaration and (whole := hierarchy.extended_by(own)):
            types = hierarchy.mro(whole.declaration).types
            parts = tuple(
                each
                for each in types
                if each.traits & Trait.PART and (one := hierarchy.extended_by(each)) and one.declaration is own
            )
            return (whole.declaration,) if whole.declaration is not own else parts if len(parts) > 1 else ()
    return ()


def attribute_class(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """`[Route]` does not mean a class `Route` that is no attribute."""
    found = (item for each in _places(file, node.context) for item in evaluator.lookup(file, each))
    for each in found:
        mro = evaluator.hierarchy.mro(each) if type(each) is Declaration else None
        if mro and (mro.has_external_base or any(base.name == "Attribute" for base in mro.types)):
            return (each,)
    return ()


def twin(evaluator: Evaluator, file: File, node: Provided) -> Items:
    for own in evaluator.lookup(file, node.context):
        if type(own) is Declaration:
            namesakes = evaluator.prototypes.namesakes(own)
            return tuple(each for each in namesakes if not each.traits & Trait.PROTOTYPE and take_the_same(each, own))
    return ()
