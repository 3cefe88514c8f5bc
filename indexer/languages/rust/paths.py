"""What the segments of a path mean: items, imports, globs, other crates and the prelude.

A module is the declaration of a file or of an inline module. A block that declares items is an anonymous one.
"""

from ....graph.model import Kind
from ...facts import MODULE, Trait
from ...facts.expressions import Expr, Provided, Union
from ...resolver.memo import STEP, memoized
from ...resolver.part import Part
from ...resolver.values import ANYTHING, EXTERNAL_NAME, OPAQUE, Instance, Items, Module, Value, external
from ...resolver.view import CLASSES, Declaration, File
from .crates import libraries_of, package_of
from .locator import RustLocator
from .vocabulary import ENCLOSING, GLOBS, SPACES, Lookup, Space, import_key, macro_key, private_key, stand_ins_for

_STANDARD = ("std", "core", "alloc")
_NOT_DESCRIBED = """
    Copy Send Sync Sized Unpin Drop Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce ToOwned ToString PartialEq PartialOrd
    Eq Ord From TryFrom TryInto Extend FromIterator IntoFuture drop size_of size_of_val align_of align_of_val
"""
_ALWAYS_IN_SCOPE = frozenset(_NOT_DESCRIBED.split())  # the names of Rust's own prelude that ours leaves out
_MODULES = (Kind.MODULE, Kind.NAMESPACE)


class Paths(Part):
    def find(self, file: File, reach: str, space: str, name: str, context: Expr) -> Items:
        if space == Space.ANY:
            found = [item for each in SPACES for item in self.find(file, reach, each, name, context)]
            ours = [item for item in found if type(item) is Declaration or type(item) is Module]
            ours = [item for item in ours if type(item) is not Declaration or item.is_symbol] or ours
            return tuple(dict.fromkeys(ours or found[:1]))
        look = {
            Lookup.SCOPE: self._in_scope,
            Lookup.OWN: self._without_globs,
            Lookup.MEMBER: self._member,
            Lookup.CRATES: self._among_crates,
        }[reach]
        holders = self.evaluator.lookup(file, context)
        return tuple(item for each in holders for item in look(file, self._as_module(each), name, space))

    def ancestor(self, file: File, keyword: str, context: Expr) -> Items:
        modules = (self._as_module(each) for each in self.evaluator.lookup(file, context))
        chains = [self._ancestry(each) for each in modules if type(each) is Declaration]
        found = [each for chain in chains for each in (chain[1:2] if keyword == "super" else chain[-1:])]
        return tuple(Module(each.file.path) if each.kind == Kind.MODULE else each for each in found) or ANYTHING

    def _as_module(self, item: Value | Declaration) -> Value | Declaration:
        return self.view.declaration(self.view.file(item.place), MODULE) or item if type(item) is Module else item

    @memoized()
    def _ancestry(self, module: Declaration) -> list[Declaration]:
        """A module and those around it, up to the root of its crate."""
        chain, locator = [module], RustLocator(self.view)
        while True:
            path, inner = chain[-1].file.path, chain[-1].qualified_name
            above = (path, inner.rpartition(".")[0]) if inner else locator.parent(path)
            parent = above and self.view.declaration(self.view.file(above[0]), above[1])
            if not parent or parent in chain:
                return chain
            chain.append(parent)

    @memoized(STEP, when_cut=ANYTHING)
    def _in_scope(self, file: File, scope: Value | Declaration, name: str, space: str) -> Items:
        if type(scope) is not Declaration:
            return ANYTHING
        if found := self._without_globs(file, scope, name, space) or self._globbed(scope, name, space):
            return found
        if (enclosing := self.view.member(file, scope.qualified_name, ENCLOSING)) is not None:
            around = self.find(file, Lookup.SCOPE, space, name, enclosing)
            return around or (self._external(name) if self._has_external_globs(scope) else ())
        if space == Space.TYPE and name.islower():
            return self._built_in(file, name, space) or self._among_crates(file, scope, name, space)
        is_external = name in _ALWAYS_IN_SCOPE or self._has_external_globs(scope)
        return self._built_in(file, name, space) or (self._external(name) if is_external else ())

    def _without_globs(self, file: File, scope: Value | Declaration, name: str, space: str) -> Items:
        found = self._own(scope, name, space) if type(scope) is Declaration else ()
        return found or (self._crate(file, name) if space == Space.TYPE else ())

    @memoized(STEP, when_cut=ANYTHING)
    def _among_crates(self, file: File, scope: Value | Declaration, name: str, space: str) -> Items:
        """The root of the crate counts too: for its `extern crate` items, and for paths of the 2015 edition."""
        if found := self._crate(file, name):
            return found
        root = self._ancestry(scope)[-1] if type(scope) is Declaration else scope
        found = self._own(root, name, space) if type(root) is Declaration and root is not scope else ()
        return found or (external(name),)

    def _crate(self, file: File, name: str) -> Items:
        if name in _STANDARD:
            return (Module(file.language.prelude),)
        package = None if file.is_prelude else package_of(self.view, file.path)
        root = libraries_of(self.view, package.folder).get(name) if package else None
        return () if root is None else (Module(root),) if root else (EXTERNAL_NAME,)

    @memoized(STEP, when_cut=ANYTHING)
    def _member(self, file: File, holder: Value | Declaration, name: str, space: str) -> Items:
        if type(holder) is not Declaration:
            if holder in ANYTHING or holder is OPAQUE:
                return ANYTHING
            # Other crates have a `Result` or a `HashMap` that works as the standard one does.
            return (self._built_in(file, name, space) if name[:1].isupper() else ()) or self._external(name)
        if holder.file.is_prelude and holder.kind in _MODULES:
            found = self._own(holder, name, space) or self._built_in(file, name, space)
            if space == Space.TYPE and name.islower():
                # The prelude stands for every standard module that it does not have.
                modules = [each for each in found if type(each) is Declaration and each.kind == Kind.NAMESPACE]
                return tuple(modules) or (Module(holder.file.path),)
            return found or self._external(name)
        if holder.kind in _MODULES:
            found = self._own(holder, name, space) or self._globbed(holder, name, space)
            return found or (self._external(name) if self._has_external_globs(holder) else ())
        types = self.evaluator.values_of((holder,))
        return tuple(
            item for each in types for item in self.evaluator.attributes.members_of(file.language, each, name) or ()
        )

    def _external(self, name: str) -> Items:
        """A type of another crate has a stand-in if one of our impls mentions it."""
        stand_ins = self.view.posted(stand_ins_for(name)) if name[:1].isupper() else []
        return tuple(stand_ins[:1]) or (external(name),)

    def _built_in(self, file: File, name: str, space: str) -> Items:
        prelude = self.view.declaration(self.view.file(file.language.prelude), MODULE)
        return self._own(prelude, name, space) if prelude else ()

    def _own(self, module: Declaration, name: str, space: str, is_inside: bool = True) -> Items:
        file, owner = module.file, module.qualified_name

        def under(key: str) -> list[Expr]:
            expr = self.view.member(file, owner, key)
            if expr is None or not (is_inside or self.view.member(file, owner, private_key(key)) is None):
                return []
            return _options(file, expr)

        declared = under(macro_key(name) if space == Space.MACRO else name)
        items = (item for expr in declared for item in self.evaluator.lookup(file, expr))
        if found := tuple(item for item in items if space == Space.MACRO or _is_in(space, item)):
            return found
        for expr in under(import_key(name)):
            if type(node := file.nodes[expr]) is Provided and node.provider.endswith(Space.ANY):
                found += self.find(file, node.provider.partition(" ")[0], space, node.name, node.context)
            elif space == Space.TYPE:
                found += self.evaluator.lookup(file, expr)
        return tuple(dict.fromkeys(found))

    def _globbed(self, module: Declaration, name: str, space: str) -> Items:
        for source, is_inside in self._sources(module):
            if found := self._own(source, name, space, is_inside):
                return found
        return ()

    @memoized(STEP)
    def _sources(self, module: Declaration) -> list[tuple[Declaration, bool]]:
        """All that the globs of a module lead to, nearest first, and whether their private names come along."""
        found, seen = [(module, True)], {module}
        for importer, sees_private in found:
            keys = (GLOBS, private_key(GLOBS)) if sees_private else (GLOBS,)
            for source in (each for key in keys for each in self._globs(importer, key)):
                if source is not None and source not in seen:
                    seen.add(source)
                    found.append((source, self._is_within(module, source) and self._is_within(importer, source)))
        return found[1:]

    def _is_within(self, inner: Declaration, outer: Declaration) -> bool:
        return bool(inner.traits & Trait.ANONYMOUS) or outer in self._ancestry(inner)

    @memoized(STEP)
    def _globs(self, module: Declaration, key: str) -> list[Declaration | None]:
        """None stands for a module from outside."""
        expr = self.view.member(module.file, module.qualified_name, key)
        items = [self._as_module(each) for each in self.evaluator.lookup(module.file, expr)] if expr else []
        return [each if type(each) is Declaration and not each.file.is_prelude else None for each in items]

    @memoized(STEP, when_cut=True)
    def _has_external_globs(self, module: Declaration) -> bool:
        modules = [(module, True), *self._sources(module)]
        return any(
            None in self._globs(each, GLOBS) or (is_inside and None in self._globs(each, private_key(GLOBS)))
            for each, is_inside in modules
        )


def _options(file: File, expr: Expr) -> list[Expr]:
    return list(node.options) if type(node := file.nodes.get(expr)) is Union else [expr]


def _is_in(space: str, item: Value | Declaration) -> bool:
    if type(item) is not Declaration:
        return space == Space.TYPE and type(item) is not Instance
    if item.kind in (Kind.CLASS, Kind.FIELD) or (item.file.is_prelude and item.kind == Kind.INTERFACE):
        return True  # a struct or a variant is also what makes its values
    return (item.kind in CLASSES or item.kind == Kind.TYPE) == (space == Space.TYPE)
