"""Serves a Python game to samerun over the line protocol: python3 samerun.py GAME.py

Copy this file unchanged. The game's module has `init(setup)` and `step(game, input)`, and may have
`state`, `over`, `save`, `load`, `render`, `invariant`, `draw`, `moves`, `bot`, `checksum`, `restore`,
`record` and `import_replay`, as a JavaScript game does. A replay file is `bytes`.
`setup` and `input` are dicts, and a save is anything that `json` can write.
"""

import enum
import importlib
import json
import os
import platform
import random
import signal
import sys
import traceback
from pathlib import Path

PROTOCOL = 1
# The exit status with which a run's process asks for the next one.
RESET = 75
# The requests that samerun sends only to a program that names them.
NAMED_HOOKS = ["checksum", "restore", "record", "import"]


class Unfit(Exception):
    """The game breaks its contract, which is an error and no finding."""


def as_data(value):
    """What a value that JSON lacks is compared as."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=encode)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__iter__") and hasattr(value, "__len__") and not hasattr(value, "keys"):
        return list(value)
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    fields = {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})
    if callable(value) or not fields:
        raise TypeError(f"a {type(value).__name__} is not data")
    return fields


encode = json.JSONEncoder(separators=(",", ":"), default=as_data).encode


def exact_integer(record):
    return int(record["$int"]) if record.keys() == {"$int"} else record


decode_fields = json.JSONDecoder(object_hook=exact_integer).decode


def written(hook, value):
    try:
        return encode(value)
    except (TypeError, ValueError) as error:
        raise Unfit(f"cannot write what `{hook}` gives: {error}") from None


class Run:
    """The current game, and the reply to each request about it."""

    def __init__(self, rules):
        self.rules = rules
        self.game = None

    def is_over(self):
        return hasattr(self.rules, "over") and self.rules.over(self.game)

    def answer(self, word, argument):
        rules = self.rules
        if word == "step":
            if self.is_over():
                return "over"
            rules.step(self.game, decode_fields(argument))
        elif word == "state":
            ending = "over" if self.is_over() else "ok"
            state = rules.state(self.game) if hasattr(rules, "state") else self.game
            return f"{ending} {written(word, state)}"
        elif word == "init":
            self.game = rules.init(decode_fields(argument))
        elif word == "import" and hasattr(rules, "import_replay"):
            return f"ok {written(word, rules.import_replay(bytes.fromhex(json.loads(argument))))}"
        elif word not in ("save", "load", "render", "invariant", "draw", "moves", "bot", *NAMED_HOOKS):
            return "absent"
        elif not callable(getattr(rules, word, None)):
            return "absent"
        elif word in ("moves", "bot"):
            if self.is_over():
                return "over"
            asked = json.loads(argument)
            more = [random.Random(asked["seed"]).random] if word == "bot" else []
            return f"ok {written(word, getattr(rules, word)(self.game, asked['player'], *more))}"
        elif word == "load":
            self.game = rules.load(json.loads(argument))
        elif word == "restore":
            rules.restore(self.game, json.loads(argument))
        elif word == "record":
            return f"ok {encode(rules.record(self.game).hex())}"
        elif word in ("save", "draw", "checksum"):
            return f"ok {written(word, getattr(rules, word)(self.game))}"
        else:
            getattr(rules, word)(self.game)
        return "ok"


def refusal(error):
    """The reply for an exception, placed at the innermost line that is the project's own."""
    if isinstance(error, Unfit):
        return f"unfit {encode(str(error))}"
    message = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
    failure = {"message": message.removesuffix(": ")}
    if isinstance(error, (MemoryError, RecursionError)):
        failure["how"] = "memory" if isinstance(error, MemoryError) else "stack"
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    for file, line in places:
        is_own = file.startswith(os.getcwd() + os.sep) and "site-packages" not in file
        if is_own and file != __file__:
            failure.update(file=os.path.relpath(file), line=line)
    return f"failed {encode(failure)}"


def import_rules(file):
    path = Path(file).absolute()
    if not path.is_file():
        raise Unfit(f"there is no file {file}")
    sys.path.insert(0, str(path.parent))
    rules = importlib.import_module(path.stem)
    for hook in ("init", "step"):
        if not hasattr(rules, hook):
            raise Unfit(f"{file} has no `{hook}`")
    return rules


def serve_run(run, requests, reply):
    """Answers until `reset`, and gives the process's exit status."""
    for line in requests:
        word, _, argument = line.rstrip("\r\n").partition(" ")
        if word == "reset":
            return RESET
        try:
            reply(run.answer(word, argument))
        except (Exception, SystemExit) as error:
            reply(refusal(error))
    return 0


def main():
    if len(sys.argv) != 2:
        sys.exit("usage: python3 samerun.py GAME.py")
    # The game gets neither pipe, so its printing disturbs nothing.
    requests = open(os.dup(0), encoding="utf-8", newline="\n")
    replies = open(os.dup(1), "w", encoding="utf-8")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def reply(text):
        replies.write(f"@samerun {text}\n")
        replies.flush()

    requests.readline()
    try:
        rules = import_rules(sys.argv[1])
    except Exception as error:
        return reply(refusal(error))
    version = f"{platform.python_implementation()} {platform.python_version()}"
    reply(f"ok {encode({'protocol': PROTOCOL, 'version': version, 'hooks': NAMED_HOOKS})}")

    # Each run has a fork of this process, so nothing that it does to any module outlives it.
    while True:
        fork = os.fork()
        if fork == 0:
            os._exit(serve_run(Run(rules), requests, reply))
        status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        if status < 0:
            signal.raise_signal(-status)
        if status != RESET:
            sys.exit(status)
        reply("ok")


if __name__ == "__main__":
    main()
