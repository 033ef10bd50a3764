"""TensorFlow's own MLIR parser, passes and printer, in a process that may crash.

`TensorFlow` starts this file with $TF_PYTHON, or else with the Python that is running. That process
imports TensorFlow once, and serves requests from a forked child, which it replaces after a crash.
"""

import ctypes
import importlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

SECONDS = 30

# TensorFlow loads a dialect only if a pass of the pipeline needs it. No program has this anchor, so
# these passes load `tf`, `tfl` and `quantization` without running.
LOADERS = "ml_program.subgraph(func.func(tfl-reduce-while,quant-convert-fake-quant-to-qdq))"
NEEDS_LOADERS = re.compile(r"\btfl\.|#tfl<|\bquantization\.|!quant\.")

# The package has the code of these passes, but gives them no name in a pipeline.
UNREGISTERED = ("ExtractOutsideCompilation", "ExtractHeadTailOutsideCompilation")
SHAPE_MODULE = re.compile(r'(?<=host_mlir_module = ")(?:[^"\\]|\\.)+')


class Outcome(NamedTuple):
    """What a run gave. The status is `ok`, `error` or `crash`; the text is IR or a message."""

    status: str
    text: str


class TensorFlow:
    """A running TensorFlow. Use it in a `with` statement."""

    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._process = subprocess.Popen(
            [os.environ.get("TF_PYTHON", sys.executable), __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._log.close()

    def run(self, module: str, passes: str = "") -> Outcome:
        """Runs `passes` on the text of a module, and prints it without locations."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            print(json.dumps([module, passes]), file=requests, flush=True)
            reply = replies.readline()
        except BrokenPipeError:
            reply = ""
        if not reply:
            self._log.seek(0)
            hint = "install tensorflow-cpu, or set TF_PYTHON to a Python that has it"
            raise OSError(f"TensorFlow did not start ({hint}):\n{self._log.read()[-1000:]}")
        return Outcome(*json.loads(reply))


Runner = Callable[[str, str, bool], str]


def _run(run: Runner, module: str, passes: str) -> str:
    passes = f"{passes},strip-debuginfo".lstrip(",")
    if not NEEDS_LOADERS.search(module):
        return run(module, f"{LOADERS},{passes}", False)

    # The input is read before the loaders act, so it goes in as a string that a pass reads later.
    inner = f"func.func @main() {{ builtin.module {{ {module} }} return }}"
    quoted = "".join(f"\\{byte:02X}" for byte in inner.encode())
    outer = f"""func.func @outer() {{
        "tf.MlirPassthroughOp"() {{mlir_module = "{quoted}"}} : () -> ()
        return
    }}"""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "output.mlir")
        write = f"snapshot-op-locations{{filename={file}}}"
        nested = f"builtin.module(builtin.module({passes},{write}))"
        run(outer, f"{LOADERS},func.func(tf-materialize-passthrough-op,{nested})", False)
        if not file.exists():
            raise ValueError("TensorFlow cannot read this module")
        return file.read_text()


def _without_inner_locations(run: Runner, module: str) -> str:
    """Reprints the modules that `module` holds as strings. One that cannot be read stays."""

    def reprint(string: re.Match[str]) -> str:
        escaped = string[0].replace("\\\\", "\\5C")
        inner = re.sub(r"\\(..)", lambda escape: chr(int(escape[1], 16)), escaped)
        if "<<UNKNOWN SSA VALUE>>" in inner:
            return string[0]
        return re.sub(r'["\\\n]', lambda it: f"\\{ord(it[0]):02X}", _run(run, inner, ""))

    return SHAPE_MODULE.sub(reprint, module)


# TensorFlow keeps this pointer, so it must live as long as the process.
_manage_nothing = ctypes.CFUNCTYPE(ctypes.c_bool)(lambda: False)


def _register_passes() -> None:
    """Hands the factory of each unregistered pass to `mlir::registerPass`, by their C++ names."""
    folder = Path(str(importlib.import_module("tensorflow").__file__)).parent
    library = ctypes.CDLL(str(folder / "libtensorflow_cc.so.2"))
    pointer = "St10unique_ptrINS_4PassESt14default_deleteIS2_EE"
    register = library[f"_ZN4mlir12registerPassERKSt8functionIF{pointer}vEE"]
    for name in (f"Create{it}Pass" for it in UNREGISTERED):
        factory = library[f"_ZN10tensorflow6tf2xla8internal{len(name)}{name}Ev"]
        # A `std::function` is two words of captured state, a manager of that state, and the code.
        words = [ctypes.cast(it, ctypes.c_void_p) for it in (0, 0, _manage_nothing, factory)]
        register((ctypes.c_void_p * 4)(*words))


def _serve() -> None:
    # TensorFlow's own output must not mix with the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    run = importlib.import_module("tensorflow.python.pywrap_mlir").experimental_run_pass_pipeline
    _register_passes()

    def reply(status: str, text: str) -> None:
        print(json.dumps([status, text]), file=replies, flush=True)

    while child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == 0:
            os._exit(0)
        reply("crash", f"TensorFlow ended with status {code}")

    # A request is sent only after the last reply, so a crash loses nothing that was buffered.
    while request := sys.stdin.readline():
        signal.alarm(SECONDS)
        try:
            module = _without_inner_locations(run, _run(run, *json.loads(request)))
            outcome = Outcome("ok", module.strip() + "\n")
        except Exception as error:  # noqa: BLE001 - TensorFlow has a class for each status code.
            outcome = Outcome("error", str(error))
        signal.alarm(0)
        reply(*outcome)
    os._exit(0)


if __name__ == "__main__":
    _serve()
