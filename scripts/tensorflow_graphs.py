"""Reads the graphs of single-op islands that TensorFlow prints, to compare the orders in them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

GRAPH = re.compile(r"^    (?:%\S+ = )?tf_executor\.graph \{\n", re.MULTILINE)
NODE = re.compile(r"^      (?=%|tf_executor\.)", re.MULTILINE)
RESULT = re.compile(r"%(?:outputs|control)(?:_\d+)?")
CONSTANT = re.compile(r"%cst\w*")  # Their numbers follow those of the controls.
CONTROLS = re.compile(r"\((?:%control\w*(?:, )?)+\)|,? ?%control\w*|,? ?!tf_executor\.control")


@dataclass(frozen=True)
class Node:
    """An island or a fetch. Sets hold positions in the graph."""

    text: str  # Without controls, and with data named by position.
    data: frozenset[int]
    inputs: frozenset[int]  # Data and controls.
    earlier: frozenset[int]  # The inputs at any remove.


def read_graph(text: str) -> list[Node]:
    """The nodes at the start of `text`. An edge from a `tf.NoOp` counts as those that it joins."""
    nodes: list[Node] = []
    sources: dict[str, frozenset[int]] = {}
    for node in NODE.split(text.partition("\n    }")[0])[1:]:
        results, _, rest = node.partition(" = ") if node.startswith("%") else ("", "", node)
        used = RESULT.findall(rest)
        inputs = frozenset[int]().union(*(sources[name] for name in used))
        if '"tf.NoOp"' in rest.partition("\n")[0]:
            sources[results] = inputs
            continue
        data = frozenset[int]().union(*(sources[name] for name in used if "outputs" in name))
        plain = RESULT.sub(lambda name: f"%{set(sources[name[0]])}", CONTROLS.sub("", rest))
        for index, name in enumerate(dict.fromkeys(CONSTANT.findall(plain))):
            plain = re.sub(rf"{name}\b", f"%constant{index}", plain)
        earlier = inputs.union(*(nodes[at].earlier for at in inputs))
        sources.update(dict.fromkeys(RESULT.findall(results), frozenset([len(nodes)])))
        nodes.append(Node(plain.rstrip(" :\n"), data, inputs, earlier))
    return nodes


def only_adds_edges(
    ours: str, theirs: str, allow: Callable[[list[Node], int, int], bool], most: str | None = None
) -> bool:
    """Whether the modules differ only by edges of ours that `allow` accepts, by their two ends.

    Any edge that `most`, a third version of the module, implies is accepted as well.
    """
    versions = [[*map(read_graph, GRAPH.split(it)[1:])] for it in (ours, theirs, most or theirs)]
    texts = [[[node.text for node in graph] for graph in it] for it in versions]
    if not texts[0] == texts[1] == texts[2]:
        return False
    for graph, *others in zip(*versions, strict=True):
        for at, (node, their_node, most_node) in enumerate(zip(graph, *others, strict=True)):
            added = node.inputs - their_node.earlier - most_node.earlier
            if their_node.earlier - node.earlier or not all(allow(graph, it, at) for it in added):
                return False
    return True


def with_controls(program: str) -> str:
    """`program` in which each island of several ops has a control for each output that it uses."""

    def add_controls(island: re.Match[str]) -> str:
        body = program[island.end() :].partition("\n      }")[0]
        earlier = program[: island.start()].rpartition("tf_executor.graph")[2]
        controls = dict(re.findall(r"(%outputs\w*)(?::\d+)?, (%control\w*) =", earlier))
        captured = [controls[it] for it in re.findall(r"%outputs\w*", body)]
        awaited = ", ".join(dict.fromkeys(RESULT.findall(island[2] or "") + captured))
        return f"{island[1]}({awaited}) {{" if awaited else island[0]

    return re.sub(r"(tf_executor\.island)(?:\(([^)]*)\))? \{", add_controls, program)
