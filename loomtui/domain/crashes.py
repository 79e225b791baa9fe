"""What may be said of a failure that nobody foresaw. A bug's message and variables may hold a key or a mail."""

import traceback

_INNERMOST_FRAMES = 12


def bug_frames(error: BaseException) -> str:
    """Where it happened, and nothing of what was being handled."""
    return "".join(["Traceback:\n", *traceback.format_tb(error.__traceback__, -_INNERMOST_FRAMES)]).rstrip()


def bug_verdict(error: BaseException) -> str:
    return f"It stopped on a bug ({type(error).__name__}). What you saved is safe."


def system_failure(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
