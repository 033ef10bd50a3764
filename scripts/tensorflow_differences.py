"""The ways in which regionir is meant to differ from TensorFlow. docs/tensorflow.md lists them.

A rule is asked only about programs whose outcomes differ. It must accept its own difference and no
other, so where it can, it takes that difference away and compares what is left.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tensorflow_graphs import Node, only_adds_edges, with_controls
from tensorflow_hosts import (
    POSITION,
    device_program,
    marked_positions,
    plain_ops,
    reorders_effects,
    unmarked,
)
from tensorflow_process import Outcome, TensorFlow


@dataclass(frozen=True)
class Case:
    """One program, and what both sides make of it. TensorFlow has printed each module."""

    suite: str
    passes: str
    program: str
    ours: Outcome
    theirs: Outcome
    tensorflow: TensorFlow


Rule = Callable[[Case], bool]
RULES: list[tuple[str, tuple[str, ...], Rule]] = []


def difference(name: str, *suites: str) -> Callable[[Rule], Rule]:
    """Lists a rule for these suites, or for all if none is named."""

    def add(rule: Rule) -> Rule:
        RULES.append((name, suites, rule))
        return rule

    return add


def explain(case: Case) -> str | None:
    """The name of the first listed difference that `case` shows."""
    rules = ((name, rule) for name, suites, rule in RULES if not suites or case.suite in suites)
    return next((name for name, rule in rules if rule(case)), None)


VALUE = re.compile(r"%[\w.$-]+")
CONSTANT = re.compile(r'\s*(%[\w.$-]+) = "tf\.Const"\(\) <\{value = (.*)\}>.* -> (.*)')


def with_constants_in_place(module: str) -> str:
    """`module` with each constant written where it is used, and the other values renumbered."""
    names: dict[str, str] = {}
    lines: list[str] = []
    for line in module.splitlines():
        if constant := CONSTANT.fullmatch(line):
            names[constant[1]] = f"({constant[2]} as {constant[3]})"
            continue
        # Sibling regions and functions use the same names again.
        is_head = line.lstrip().startswith(("func.func", "^"))
        defined = line if is_head else line.partition(" = ")[0] * line.lstrip().startswith("%")
        for index, name in enumerate(VALUE.findall(defined)):
            names[name] = f"%{len(lines)}.{index}"
        lines.append(VALUE.sub(lambda name: names.get(name[0], name[0]), line))
    return "\n".join(lines)


# It runs the greedy driver, and its own pattern needs ops that no generated program has.
FOLD = "func.func(tf-fused-kernel-matcher)"


def has_op_on_constants(module: str) -> bool:
    """Whether an op that is not a terminator or a call has constants as its only operands."""
    op = r'= "tf\.(?!If|Case|While|\w*Call|Opaque|Obscure)\w+"\((\(dense<[^%()]*\)(, )?)+\)'
    return re.search(op, with_constants_in_place(module)) is not None


# Their passes fold nothing.
RESOURCE_SUITES = ("lifting", "main_lifting", "stacks", "localizing")


@difference("a loop that may never end is not erased", "reduce_while")
def endless_loop(case: Case) -> bool:
    """We keep more loops, and TensorFlow gets its own result from ours."""
    if (case.ours.status, case.theirs.status) != ("ok", "ok"):
        return False
    again = case.tensorflow.run(case.ours.text, case.passes)
    keeps_more = case.ours.text.count("tfl.while") > case.theirs.text.count("tfl.while")
    return keeps_more and again == case.theirs


def lines_in_place(module: str) -> list[tuple[int, str]]:
    """Each line with its depth, but without its position in its block or the names of values."""
    lines = (VALUE.sub("%", line) for line in module.splitlines())
    return sorted((len(line) - len(line.lstrip()), line.strip()) for line in lines)


# Two tensors of unknown shapes might not broadcast, and a cast's shape might be wrong.
MAY_FAIL = re.compile(
    r'"tf\.\w+"(?=\(.*: \(tensor<\*x\w+>, tensor<\*x\w+>\) -> tensor)(?<!Opaque")(?<!Obscure")'
    r'|"tf\.Cast"(?=.*: \(tensor<\*x\w+>\) -> tensor<\w+>)'
    r'|"tf\.(Partitioned|Legacy)Call"'
)


@difference("what may fail, or may be written, stays in its loop", "loop_invariants")
def not_hoisted(case: Case) -> bool:
    """TensorFlow moves nothing more once it cannot see those ops, and all the rest if it can."""
    if (case.ours.status, case.theirs.status) != ("ok", "ok"):
        return False
    hidden = MAY_FAIL.sub('"tf.Hidden"', case.ours.text)
    # A variable might be uninitialized, or a callee might write it.
    hidden = hidden.replace('"tf.ReadVariableOp"', '"tf.HiddenRead"')
    tensorflow = case.tensorflow
    is_done = tensorflow.run(hidden, case.passes) == tensorflow.run(hidden)
    again = tensorflow.run(case.ours.text, case.passes)
    is_rest = lines_in_place(again.text) == lines_in_place(case.theirs.text)
    return is_done and is_rest and again != case.ours


@difference("ops on constants are not evaluated")
def evaluated(case: Case) -> bool:
    """TensorFlow gets its own result from ours, by folding it and running the passes again."""
    if (case.ours.status, case.theirs.status) != ("ok", "ok"):
        return False
    if case.suite in RESOURCE_SUITES or not has_op_on_constants(case.ours.text):
        return False
    theirs = with_constants_in_place(case.theirs.text)
    for passes in (FOLD, case.passes):
        folded = case.tensorflow.run(case.ours.text, passes)
        if folded.status == "ok" and with_constants_in_place(folded.text) == theirs:
            return True
    return False


RUNS_MORE = re.compile(r'"tf\.(While\w*|If|Case|\w+Call)"|call"? ?[@(]')


def is_misjudged(graph: list[Node], at: int) -> bool:
    """Whether the node holds a loop or runs a function, or has a handle from one that does."""
    handles = (it for it in graph[at].data if "resource" in graph[it].text.rpartition(" -> ")[2])
    return bool(RUNS_MORE.search(graph[at].text)) or any(is_misjudged(graph, it) for it in handles)


def is_missed(graph: list[Node], first: int, last: int) -> bool:
    """Whether TensorFlow is known to miss the edge between these nodes."""
    texts = [node.text for node in graph[first : last + 1]]
    is_send = ["XlaSendToHost" in text for text in texts]
    return (
        is_misjudged(graph, first)
        or is_misjudged(graph, last)
        or (is_send[0] and is_send[-1] and any("\n" in text for text in (texts[0], texts[-1])))
        or (texts[-1].startswith("tf_executor.fetch") and any("XlaSend" in it.text for it in graph))
        or ("ReadVariableOp" in texts[0] and any("_parallel_execution_ids" in it for it in texts))
    )


ORDERING = ("break_up", "break_up_with_handles", "update_controls", "update_controls_with_handles")


@difference("control edges that TensorFlow misses", *ORDERING)
def missed_edges(case: Case) -> bool:
    is_ok = (case.ours.status, case.theirs.status) == ("ok", "ok")
    return is_ok and only_adds_edges(case.ours.text, case.theirs.text, is_missed)


def has_passed_handle(graph: list[Node], at: int) -> bool:
    """Whether the node uses a handle that may be an argument of its function."""
    if "resource" not in graph[at].text:
        return False
    return "%arg" in graph[at].text or any(has_passed_handle(graph, it) for it in graph[at].data)


@difference("arguments that a caller may make aliases", *ORDERING)
def passed_aliases(case: Case) -> bool:
    """Besides the edges that TensorFlow misses, a called function has more at its arguments."""
    return adds_known_edges(case, case.theirs)


@difference("an island's ops wait for all that it captures", "break_up", "break_up_with_handles")
def awaited_captures(case: Case) -> bool:
    """Our further edges are those that TensorFlow makes once the captures have controls."""
    return adds_known_edges(case, case.tensorflow.run(with_controls(case.program), case.passes))


def adds_known_edges(case: Case, bound: Outcome) -> bool:
    """Whether we add to TensorFlow's edges only those of `bound`, missed ones and aliased ones."""
    if {case.ours.status, case.theirs.status, bound.status} != {"ok"}:
        return False

    def is_aliased(graph: list[Node], first: int, last: int) -> bool:
        has_alias = has_passed_handle(graph, first) or has_passed_handle(graph, last)
        return has_alias or is_missed(graph, first, last)

    def agree(ours: str, theirs: str, most: str) -> bool:
        is_called = any(case.program.count(it) > 1 for it in re.findall(r"@\w+", ours)[:1])
        return only_adds_edges(ours, theirs, is_aliased if is_called else is_missed, most)

    ours, theirs, most = (it.text.split("\n  func.func ") for it in (case.ours, case.theirs, bound))
    return len(ours) == len(theirs) and all(map(agree, ours, theirs, most))


@difference("an op does not follow itself", *ORDERING)
def self_edge(case: Case) -> bool:
    """Breaking up crashes on such an edge, and updating makes it, which does not verify."""
    if case.ours.status != "ok" or case.theirs.status == "ok":
        return False
    updated = case.tensorflow.run(case.ours.text, "tf-executor-update-control-dependencies")
    is_own = re.search(r"(\S+): error: operand #\d+ does not dominate", updated.text)
    return is_own is not None and f"{is_own[1]}: note: operand defined here" in updated.text


MISSING = re.compile(r"undefined|valid function|not found|does not refer")


@difference(
    "a function that both modules call is copied", "outline_tpu_islands", "inline_tpu_islands"
)
def copied(case: Case) -> bool:
    """TensorFlow's outlining moves it, after which its verifier misses it in the outer module."""
    outlined = case.tensorflow.run(case.program, "tf-executor-tpu-v1-island-outlining")
    is_lost = outlined.status == "error" and MISSING.search(outlined.text.partition("\n")[0])
    return case.ours.status == "ok" and bool(is_lost)


@difference("a condition keeps forwarding its arguments", "unused_while_results")
def forwarding_kept(case: Case) -> bool:
    """TensorFlow's own verifier refuses what its pass leaves."""
    complaint = "arguments on condition block aren't forwarded to yield"
    return (case.ours.status, case.theirs.status) == (
        "ok",
        "error",
    ) and complaint in case.theirs.text


@difference("the branches of a Case keep their signatures", "unused_arguments")
def case_branches_kept(case: Case) -> bool:
    """TensorFlow agrees once those functions are public, which keeps its pass from them."""
    names = re.findall(r"@\w+", " ".join(re.findall(r"branches = \[(.*?)\]", case.program)))

    def published(module: str) -> str:
        for name in names:
            module = re.sub(rf"func\.func private ({name}\(.*\{{\n)", r"func.func \1", module)
        return module

    theirs = case.tensorflow.run(published(case.program), case.passes)
    return case.ours.status == "ok" and theirs == Outcome("ok", published(case.ours.text))


@difference("TensorFlow puts a use before its definition", "cluster_formation", "quantize")
def undominated(case: Case) -> bool:
    return case.ours.status == "ok" and "does not dominate this use" in case.theirs.text


def effect_edges(case: Case) -> list[tuple[str, str]]:
    """The pairs of numbered ops that must stay in order, by TensorFlow's own analysis."""
    islands = case.tensorflow.run(
        case.program,
        "func.func(tf-executor-to-functional-conversion,tf-functional-to-executor-conversion,"
        "tf-executor-split-into-island-per-op),tf-executor-update-control-dependencies",
    )
    head = r"(%control\w*) = tf_executor\.island(?:\((.*?)\))?"
    parts = re.split(head, islands.text)[1:]
    positions: dict[str, str] = {}
    edges: list[tuple[str, str]] = []
    for control, operands, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if position := POSITION.search(body):
            positions[control] = position[1]
            edges += [(positions[it], position[1]) for it in VALUE.findall(operands or "")]
    return edges


@difference("TensorFlow sinks an op past one that it must precede", "cluster_formation")
def reordered(case: Case) -> bool:
    if (case.ours.status, case.theirs.status) != ("ok", "ok"):
        return False
    edges = effect_edges(case)

    def keeps_order(module: str) -> bool:
        order = POSITION.findall(module)
        return all(order.index(first) < order.index(second) for first, second in edges)

    return keeps_order(case.ours.text) and not keeps_order(case.theirs.text)


@difference("a function that other ops still need is copied", "lifting", "main_lifting", "stacks")
def shared_function(case: Case) -> bool:
    """A function has two users, and TensorFlow leaves an op at odds with its function."""
    mismatch = r"(branch\S*( #\d+)? input|condition input|body input|argument count mismatch)"
    references = re.findall(r"[=\[,] ?(@\w+)", case.program)
    return fails_with(case, mismatch) and len(set(references)) < len(references)


@difference("a user that needs its type gets a cast", "lifting", "main_lifting", "stacks")
def returned_type(case: Case) -> bool:
    return fails_with(case, "type of return operand")


def fails_with(case: Case, problem: str) -> bool:
    """Whether only TensorFlow fails, and its first error matches `problem`."""
    is_theirs_alone = (case.ours.status, case.theirs.status) == ("ok", "error")
    return is_theirs_alone and re.search(problem, case.theirs.text.partition("\n")[0]) is not None


def has_forgotten_call(module: str) -> bool:
    """Whether a call names a function that has a lifted copy."""
    originals = re.findall(r"func\.func private @(\w+)_resource_lifted\(", module)
    return any(f"f = @{name}}}" in module for name in originals)


@difference("every call of a lifted function is lifted", "lifting", "main_lifting")
def forgotten_call(case: Case) -> bool:
    return (
        (case.ours.status, case.theirs.status) == ("ok", "ok")
        and has_forgotten_call(case.theirs.text)
        and not has_forgotten_call(case.ours.text)
    )


@difference("an unknown handle is not taken for a known one", "localizing")
def unknown_handle(case: Case) -> bool:
    """TensorFlow only makes more handles, each where we keep one that a branch has chosen."""
    if (case.ours.status, case.theirs.status) != ("ok", "ok"):
        return False
    theirs = iter(case.theirs.text.splitlines())
    chosen = set()
    for line in case.ours.text.splitlines():
        other = next(theirs, "")
        if '= "tf.IfRegion"' in line:
            chosen.add(VALUE.findall(line)[0])
        operand = re.search(r'VariableOp"\((%\w+)', line)
        if operand and operand[1] in chosen and '"tf.VarHandleOp"' in other:
            other = next(theirs, "")
        if VALUE.sub("%", line) != VALUE.sub("%", other):
            return False
    return next(theirs, None) is None and case.ours.text.count("\n") < case.theirs.text.count("\n")


@difference("TensorFlow's split does not verify", "outside_compilation")
def invalid_split(case: Case) -> bool:
    return fails_with(
        case,
        r"does not dominate this use|'tf_device.parallel_execute' op output types"
        r"|'host_mlir_module' can not be deserialized|'tf._XlaSendFromHost\w*' op operand",
    )


@difference("TensorFlow crashes on a mapped op's input that no op defines", "outside_compilation")
def unsharded_argument(case: Case) -> bool:
    statuses = (case.ours.status, case.theirs.status)
    return statuses == ("error", "crash") and "explicit sharding" in case.ours.text


@difference("TensorFlow leaves a host op on the device", "outside_compilation")
def left_on_device(case: Case) -> bool:
    return (
        (case.ours.status, case.theirs.status) == ("ok", "ok")
        and '"tf.Host"' in device_program(case.theirs.text)
        and '"tf.Host"' not in device_program(case.ours.text)
        and sorted(plain_ops(case.ours.text)) == sorted(plain_ops(case.theirs.text))
    )


def agrees_on_what_stays(case: Case) -> bool:
    """Whether we move each op that TensorFlow can move out without reordering effects."""
    stayed = marked_positions(case.ours.text)
    for position in stayed:
        alone = case.tensorflow.run(unmarked(case.program, stayed - {position}), case.passes)
        is_moved = position not in marked_positions(alone.text)
        if alone.status == "ok" and is_moved and not reorders_effects(case.program, alone.text):
            return False
    return True


@difference("TensorFlow moves a host op past one that it must follow or precede", "head_and_tail")
def host_op_reordered(case: Case) -> bool:
    return (
        (case.ours.status, case.theirs.status) == ("ok", "ok")
        and reorders_effects(case.program, case.theirs.text)
        and not reorders_effects(case.program, case.ours.text)
        and agrees_on_what_stays(case)
    )
