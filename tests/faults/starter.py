"""Imports the product once, then forks a process for each command that a test asks for.

So a command costs no start-up, and a kill lands in its work. `launcher.py` is the other side.
"""

import atexit
import ctypes
import gc
import importlib
import json
import os
import pkgutil
import re
import resource
import select
import signal
import socket
import sys
import threading
from contextlib import suppress

import loomtui
from loomtui.cli.main import main

# They belong to other processes, or import much that few tests need.
_LEFT_OUT = re.compile(r"__main__|litellm|preload|agents\.(http|mcp)|clients|delegation|calendar|github|mcp|embedding")
# Python announces each of these just before it happens.
_STEPS = {"os.rename", "os.remove", "smtplib.connect", "smtplib.send"}


def serve(listener):
    """Returns in a child, with its order. The starter itself ends when its standard input closes."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as line:
            if os.fork() == 0:
                listener.close()
                return watch(line)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    sys.exit()


def watch(line):
    """Says the command's process id, and later its status."""
    with line.makefile("rw") as talk:
        order = json.loads(talk.readline())
        if (pid := os.fork()) == 0:
            return order
        try:
            print(pid, file=talk, flush=True)
            print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), file=talk, flush=True)
        finally:
            os._exit(0)


def become(arguments, environment, streams, *, controlling=True, die_at_step=None, largest_file=None, bug=None):
    os.setsid()  # A terminal that is opened next becomes its own.
    for number, path in enumerate(streams):
        os.dup2(opened := os.open(path, os.O_RDWR | (0 if controlling else os.O_NOCTTY)), number)
        os.close(opened)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        errors = "backslashreplace" if name == "stderr" else "strict"
        stream = os.fdopen(number, "w" if number else "r", 1, "utf-8", errors, closefd=False)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A suite that runs in the background ignores it.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # One that runs under nohup ignores this.
    if os.geteuid() == 0 and sys.platform == "linux":
        drop_capabilities()
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    if die_at_step is not None:
        die_at(die_at_step)
    if bug:
        plant(*bug)


def drop_capabilities():
    """So that permissions hold for root too."""
    version_3 = 0x20080522
    assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()) == 0


def die_at(step):
    """`kill -9` just before the process renames or removes a file, or speaks SMTP, for the `step`th time."""
    steps, lock = [], threading.Lock()

    def count(event, arguments):
        if event in _STEPS and (event != "os.remove" or os.path.lexists(arguments[0])):
            with lock:
                if len(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                steps.append(event)

    sys.addaudithook(count)


def plant(place, message):
    """Makes `module:Class.method` fail as a bug would, with `message` in its error and its variables."""

    def bug(*_, private=message, **__):
        raise RuntimeError(private)

    owner, _, name = place.rpartition(".")
    setattr(pkgutil.resolve_name(owner), name, bug)


def run_and_leave():
    """Ends as Python does, but for taking its modules apart, which would cost more than most commands."""
    try:
        main()
    except SystemExit as leaving:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(leaving.code or 0)


if __name__ == "__main__":
    for module in pkgutil.walk_packages(loomtui.__path__, "loomtui."):
        if not _LEFT_OUT.search(module.name):
            importlib.import_module(module.name)
    gc.freeze()
    become(**serve(socket.socket(fileno=int(sys.argv[1]))))
    run_and_leave()
