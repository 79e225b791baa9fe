"""Imported once by the forkserver, so that each worker starts with all that it needs already loaded."""

import sys
from contextlib import suppress
from importlib import import_module

import_module("loomtui.sandbox.worker.main")
import_module("multiprocessing.popen_forkserver")

if sys.platform == "linux":
    import_module("py_landlock")
    with suppress(RuntimeError, OSError, AttributeError):  # The system has no libseccomp, or too old a one.
        import_module("pyseccomp")
