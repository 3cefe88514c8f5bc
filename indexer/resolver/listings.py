"""The repository-wide lists that files post to. They answer "who else?" without a look into every file."""

from collections.abc import Iterator

from ...graph.model import Key, Kind, key_of
from ..facts import MODULE, NAMESPACE, FileFacts, Trait
from ..facts.expressions import Attribute, Builtin, Call, Declared, Expr, Free, Import, Text
from ..folders import folder_of
from .rules import SourceLanguage
from .view import Declaration

LOST_IMPORTS = "lost imports"


def members_named(language: SourceLanguage, name: str) -> str:
    """Each value is the owner and the qualified name, with a tab between them."""
    return f"members named {language.ecosystem} {name}"


def globals_named(language: SourceLanguage, name: str) -> str:
    return f"globals named {language.ecosystem} {name}"


def classes_like(language: SourceLanguage, word: str) -> str:
    """By a name as a variable would spell it: `http_client` finds `HTTPClient`."""
    return f"classes like {language.ecosystem} {word.replace('_', '').lower()}"


def interfaces_requiring(language: SourceLanguage, name: str) -> str:
    return f"interfaces requiring {language.ecosystem} {name}"


def package_member(folder: str, owner: str, name: str) -> str:
    return f"package member {folder} {owner} {name}"


def shared_name(language: SourceLanguage, namespace: str, name: str) -> str:
    return f"shared {language.ecosystem} {namespace} {name}"


def namespace_named(language: SourceLanguage, namespace: str) -> str:
    return f"namespace {language.ecosystem} {namespace}"


def extensions_of(language: SourceLanguage, name: str) -> str:
    return f"extensions of {language.ecosystem} {name}"


def other_names_of(name: str) -> str:
    """The aliases of types of this name, by which an extension may name them."""
    return f"other names of {name}"


def arguments_for(function: str, parameter: str) -> str:
    return f"arguments for {function} {parameter}"


def hosts_of(mixin: str) -> str:
    """The classes that combine a class with others."""
    return f"hosts of {mixin}"


def imports(importer: str, imported: str) -> str:
    """One list for each pair of files, so that a new import reaches only those who asked about that pair."""
    return f"imports {importer} {imported}"


def names_given(language: SourceLanguage, name: str) -> str:
    """The functions that are called with this string and a value after it. Empty for one of the language's setters."""
    return f"names given {language.ecosystem} {name}"


def setters_named(language: SourceLanguage, name: str) -> str:
    """The functions that hand a computed name to one of the language's setters."""
    return f"setters named {language.ecosystem} {name}"


def packages_named(ecosystem: str, name: str) -> str:
    """The dependencies that manifests declare, by a name that `Locator.package_names` gives."""
    return f"packages named {ecosystem} {name}"


def wrapped_by(decorator: str) -> str:
    """The functions that a decorator is applied to."""
    return f"wrapped by {decorator}"


def keys_of_namesakes(symbol: Declaration) -> list[Key]:
    """The lists that a file has read if it uses this symbol by a guess, through its package, or by its shape."""
    language, owner = symbol.file.language, symbol.definition.owner
    names = [package_member(folder_of(symbol.file.path), owner or MODULE, symbol.name)]
    shared = (each for each, members in symbol.file.facts.members.items() if symbol.name in members)
    names += [
        shared_name(language, each[len(NAMESPACE) :], symbol.name) for each in shared if each.startswith(NAMESPACE)
    ]
    if owner is not None:
        names += [members_named(language, symbol.name), interfaces_requiring(language, symbol.name)]
        names += [f"members {symbol.file.path} {owner}"]
    return list(map(key_of, names))


def postings_of(path: str, language: SourceLanguage, facts: FileFacts) -> Iterator[tuple[str, str]]:
    """What a file posts by its facts alone. Arguments, imports and hosts are posted later, by the first pass."""
    yield from facts.offers
    if language.rules.setters:
        yield from _members_set_by_name(language, facts)
    for owner, members in facts.members.items():
        if owner.startswith(NAMESPACE):
            parts = (namespace := owner.removeprefix(NAMESPACE)).split(".")
            yield from ((shared_name(language, namespace, name), "") for name in members)
            yield from ((namespace_named(language, ".".join(parts[: end + 1])), "") for end in range(len(parts)))
    for qualified_name, definition in facts.definitions.items():
        if definition.extends:
            yield extensions_of(language, definition.name), qualified_name
        if definition.traits & Trait.ANONYMOUS or qualified_name == MODULE:
            continue
        if definition.kind in (Kind.CLASS, Kind.INTERFACE) and not definition.traits & Trait.LOCAL:
            yield classes_like(language, definition.name), qualified_name
        if definition.owner is not None:
            yield members_named(language, definition.name), f"{definition.owner}\t{qualified_name}"
            owner = facts.definitions.get(definition.owner)
            if owner and owner.traits & Trait.STRUCTURAL and definition.kind == Kind.METHOD:
                yield interfaces_requiring(language, definition.name), definition.owner
        elif qualified_name == definition.name and definition.kind in (Kind.FUNCTION, Kind.CLASS):
            yield globals_named(language, definition.name), qualified_name
    yield from language.rules.scopes.postings(path, facts)


def _members_set_by_name(language: SourceLanguage, facts: FileFacts) -> Iterator[tuple[str, str]]:
    for reference in facts.references:
        call = facts.expressions.get(reference.call)
        if type(call) is not Call or len(call.arguments) < 2 or not (callee := _dotted(facts, call.callee)):
            continue
        is_setter, given = callee in language.rules.setters, facts.expressions.get(call.arguments[-2])
        if type(given) is Text and given.value.isidentifier():
            yield names_given(language, given.value), "" if is_setter else callee.rpartition(".")[2]
        elif is_setter and reference.source != MODULE:
            yield setters_named(language, facts.definitions[reference.source].name), ""


def _dotted(facts: FileFacts, expr: Expr) -> str:
    """The last two names that a callee is written with, such as `Object.defineProperty`."""
    node = facts.expressions.get(expr)
    if type(node) is Attribute:
        receiver = facts.expressions.get(node.of)
        return f"{receiver.name if isinstance(receiver, Free | Builtin) else ''}.{node.name}"
    if type(node) is Declared:
        return node.qualified_name
    return node.name if isinstance(node, Free | Import) else ""
