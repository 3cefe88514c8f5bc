"""The graph in the formats of other tools."""

from collections.abc import Iterable

import networkx

from .. import Edge
from .terminal import plain


def graph_of(edges: Iterable[Edge]) -> networkx.MultiDiGraph:
    graph = networkx.MultiDiGraph()
    for edge in edges:
        source, target = plain(edge.source), edge.target
        graph.add_node(source, path=plain(edge.site.path))
        graph.add_node(plain(target.id), path=plain(target.path), line=target.line, kind=target.kind)
        graph.add_edge(
            source,
            plain(target.id),
            graph.number_of_edges(source, plain(target.id)),
            kind=edge.kind,
            line=edge.site.line,
            confidence=edge.confidence,
            evidence=edge.evidence,
        )
    return graph


def graphml(edges: Iterable[Edge]) -> str:
    return "\n".join(networkx.generate_graphml(graph_of(edges))) + "\n"


def dot(edges: Iterable[Edge]) -> str:
    """DOT reads a colon in a name as a port, so nodes are numbered and carry their ids as labels."""
    graph = networkx.convert_node_labels_to_integers(graph_of(edges), label_attribute="label")
    for *_, attributes in (*graph.nodes(data=True), *graph.edges(data=True)):
        attributes.update({name: quoted(value) for name, value in attributes.items() if isinstance(value, str)})
    return networkx.nx_pydot.to_pydot(graph).to_string()


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
