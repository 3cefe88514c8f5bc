"""The look-ups across files that the lowering asks for."""

from . import arguments, extensions, lookup, vocabulary

PROVIDERS = {
    vocabulary.TYPE: lookup.in_surroundings,
    vocabulary.NAME: lookup.in_surroundings,
    vocabulary.INNER_TYPE: lookup.within,
    vocabulary.STATIC_SIDE: lookup.static_side,
    vocabulary.ATTRIBUTE: lookup.attribute_class,
    vocabulary.TWIN: lookup.twin,
    vocabulary.CLASS_OF: lookup.class_of,
    vocabulary.EXTENSION: extensions.extension,
    vocabulary.BOUND_EXTENSION: extensions.extension,
    vocabulary.PARAMETER_TYPE: arguments.parameter_type,
    vocabulary.UNREAD_LAMBDA: lambda evaluator, file, node: evaluator.evaluate(file, node.context),
    vocabulary.PARTS: lookup.other_parts,
}
