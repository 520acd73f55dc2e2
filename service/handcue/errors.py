"""Failures that the user can cure. The message is one line that names the cause and the cure."""


class HandcueError(Exception):
    """Something is missing or wrong in the set-up: a camera, a library, a model, a port."""


class InputError(HandcueError):
    """A file or message that cannot be used as it is."""


class LimitError(InputError):
    """Input past a stated limit."""
