"""What a name means across files: what the includes declare, and the definition that the linker would take for it.

Every name of a namespace is shared, whatever its linkage. Which of them a file sees is decided here.
"""

from collections.abc import Iterator, Sequence

from ...facts import NAMESPACE, Trait
from ...facts.expressions import Provided, Text
from ...resolver import listings
from ...resolver.evaluator import Provider
from ...resolver.memo import STEP, memoized
from ...resolver.overloads import take_the_same, without_stand_ins
from ...resolver.part import Part
from ...resolver.values import ANYTHING, EXTERNAL_INSTANCE, EXTERNAL_NAME, Class, Instance, Items, Module
from ...resolver.view import FUNCTIONS, Declaration, File
from .dependent import BESIDE_ARGUMENTS, DependentLookup
from .locator import nearness
from .stores import STORED, Stores

UNQUALIFIED = "unqualified name"  # its context is a text: the namespaces to search, with blanks between them
QUALIFIED = "qualified name"  # its context is the namespace or the class before the `::`
DEFINITION = "definition"  # its context is a prototype
CONSTRUCTED = "constructed"  # its context is a class, an alias or a field: the class whose constructor runs


class Linkage(Part):
    def unqualified(self, file: File, node: Provided) -> Items:
        searched = file.nodes[node.context]
        assert type(searched) is Text
        return self.find(file, searched.value, node.name) or (EXTERNAL_NAME,)

    def qualified(self, file: File, node: Provided) -> Items:
        """It has no receiver, so `Base::run()` reaches no override."""
        found: Items = ()
        for scope in self.evaluator.evaluate(file, node.context):
            if type(scope) is Module:
                found += self.find(file, scope.place.removeprefix(NAMESPACE), node.name, False) or (EXTERNAL_NAME,)
            elif type(scope) is Class or type(scope) is Instance:
                member = self.evaluator.hierarchy.member(scope.declaration, node.name)
                found += member.items if member else (EXTERNAL_NAME,)
            else:
                found += (EXTERNAL_NAME,) if scope in (EXTERNAL_NAME, EXTERNAL_INSTANCE) else ANYTHING
        return tuple(dict.fromkeys(found))

    def constructed(self, file: File, node: Provided) -> Items:
        found = self.evaluator.lookup(file, node.context)
        direct = tuple(each for each in found if type(each) is Declaration and not each.traits & Trait.INDIRECT)
        values = self.evaluator.values_of(direct)
        return tuple(each.declaration for each in values if type(each) is Class or type(each) is Instance)

    def definition(self, file: File, node: Provided) -> Items:
        """Where none takes the same, it is the one that has no other prototype: the two have come apart."""
        prototype = self.evaluator.lookup(file, node.context)[0]
        assert type(prototype) is Declaration
        namesakes = self.evaluator.prototypes.namesakes(prototype)
        defined = [each for each in namesakes if each.is_symbol and _may_define(each, prototype)]
        if matching := [each for each in defined if _matches(each, prototype)]:
            return tuple(self._meant_by(prototype, matching))
        prototypes = [each for each in namesakes if each.traits & Trait.PROTOTYPE]
        orphans = [
            each
            for each in defined
            if self._is_out_of_line(each) and not any(take_the_same(each, other) for other in prototypes)
        ]
        count = len(prototype.definition.parameters)
        return _nearest(file, [each for each in orphans if len(each.definition.parameters) == count] or orphans)

    def _is_out_of_line(self, definition: Declaration) -> bool:
        """What is defined within its class has no prototype."""
        owner = definition.definition.owner
        holder = None if owner is None else self.view.declaration(definition.file, owner)
        return holder is None or bool(holder.traits & Trait.PART)

    @memoized(STEP)
    def find(self, file: File, namespaces: str, name: str, is_open: bool = True) -> Items:
        included, opened = self._included(file)
        searched = list(dict.fromkeys([*namespaces.split(" "), *(opened if is_open else ())]))
        for namespace in searched:
            declared = list(self._declared(file, namespace, name))
            if seen := tuple(item for path, items in declared if path in included for item in items):
                return self._linked(file, seen, _external(file, declared))
            if self._is_namespace(file, inner := f"{namespace}.{name}".lstrip(".")):
                return (Module(NAMESPACE + inner),)
        # The header may be generated or not be found, or the type only be declared forward.
        elsewhere = (_external(file, list(self._declared(file, namespace, name))) for namespace in searched)
        return _nearest(file, next(filter(None, elsewhere), []))

    def _linked(self, file: File, seen: Items, extern: list[Declaration]) -> Items:
        """Puts definitions in the place of the prototypes that a file sees."""
        # A macro may stand in for the function in some builds only.
        found: Items = tuple(each for each in seen if type(each) is Declaration and each.traits & Trait.MACRO)
        seen = tuple(each for each in seen if each not in found)
        for item in without_stand_ins(seen):
            if type(item) is Declaration and item.traits & Trait.PROTOTYPE and not item.file.is_prelude:
                matching = self._meant_by(item, [each for each in extern if _matches(each, item)])
                is_alone = len(seen) == 1 and len({each.definition.signature.erasure for each in extern}) == 1
                found += _nearest(file, matching or (extern if is_alone else [])) or (item,)
            else:
                found += (item,)
        return tuple(dict.fromkeys(found))

    def _meant_by(self, prototype: Declaration, definitions: list[Declaration]) -> list[Declaration]:
        """Of several, the nearest and those whose files see the prototype. There may be one for each build."""
        nearest = _nearest(prototype.file, definitions)
        return [each for each in definitions if each in nearest or prototype.file.path in self._included(each.file)[0]]

    def _declared(self, reader: File, namespace: str, name: str) -> Iterator[tuple[str, Items]]:
        posted = self.view.postings(listings.shared_name(reader.language, namespace, name))
        for path in [*(path for path, _ in posted), reader.language.prelude]:
            file = self.view.file(path)
            expr = self.view.member(file, NAMESPACE + namespace, name)
            # What `using` brings in is never linked, so it counts only where it is included.
            if expr and (type(file.nodes.get(expr)) is not Provided or path in self._included(reader)[0]):
                yield path, self.evaluator.lookup(file, expr)

    def _is_namespace(self, file: File, namespace: str) -> bool:
        built_in = self.view.file(file.language.prelude).facts.members
        return NAMESPACE + namespace in built_in or bool(self.view.postings(namespace_blocks(namespace)))

    @memoized()
    def _included(self, file: File) -> tuple[frozenset[str], tuple[str, ...]]:
        """The files that make up its translation unit, and the namespaces that they open for all that follows."""
        files, paths = [file], {file.path, file.language.prelude}
        for each in files:
            new = [path for path in self._includes(each) if path not in paths]
            paths.update(new)
            files += map(self.view.file, new)
        opened = (namespace for each in files[1:] for namespace in self.view.header(each).unnamed_imports)
        return frozenset(paths), tuple(dict.fromkeys(opened))

    @memoized()
    def _includes(self, file: File) -> tuple[str, ...]:
        places = (self.evaluator.modules.places(file, module) or () for module in self.view.header(file).stars)
        return tuple(dict.fromkeys(path for found in places for path in found))


def namespace_blocks(namespace: str) -> str:
    """The list of the files that open a namespace."""
    return f"blocks of namespace {namespace}"


def _matches(definition: Declaration, prototype: Declaration) -> bool:
    """C has no overloads, so there the types may be spelled in any way."""
    is_alike = (definition.kind in FUNCTIONS) == (prototype.kind in FUNCTIONS) and prototype.definition.owner is None
    return (is_alike and bool(definition.traits & Trait.SOLE)) or take_the_same(definition, prototype)


def _may_define(definition: Declaration, prototype: Declaration) -> bool:
    if (definition.kind in FUNCTIONS) != (prototype.kind in FUNCTIONS) or definition.traits & Trait.MACRO:
        return False
    if definition.file is prototype.file or prototype.definition.owner is not None:
        return True
    is_linked = definition.traits & prototype.traits & Trait.EXPORTED
    return bool(is_linked) and (prototype.file.is_test or not definition.file.is_test)


def _external(reader: File, declared: Sequence[tuple[str, Items]]) -> list[Declaration]:
    return [
        item
        for _, items in declared
        for item in items
        if type(item) is Declaration
        and item.is_symbol
        and item.traits & Trait.EXPORTED
        and (reader.is_test or not item.file.is_test)
    ]


def _nearest(reader: File, found: list[Declaration]) -> Items:
    """Two programs of one repository may each define a name."""

    def rank(each: Declaration) -> tuple[bool, int]:
        return each.file is reader, nearness(reader.path, each.file.path)

    return tuple(
        each for each in found if not any(_matches(each, other) and rank(other) > rank(each) for other in found)
    )


PROVIDERS: dict[str, Provider] = {
    BESIDE_ARGUMENTS: lambda evaluator, file, node: DependentLookup(Linkage(evaluator)).functions(file, node),
    STORED: lambda evaluator, file, node: Stores(evaluator).stored(file, node),
    UNQUALIFIED: lambda evaluator, file, node: Linkage(evaluator).unqualified(file, node),
    QUALIFIED: lambda evaluator, file, node: Linkage(evaluator).qualified(file, node),
    CONSTRUCTED: lambda evaluator, file, node: Linkage(evaluator).constructed(file, node),
    DEFINITION: lambda evaluator, file, node: Linkage(evaluator).definition(file, node),
}
