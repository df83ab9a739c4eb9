"""The errors that videoproc raises on purpose."""


class VideoprocError(Exception):
    """Something that the user can put right; the message says what."""


class UsageError(VideoprocError):
    """A wrong call: a missing path, or a bad option, job file, label table or model folder."""


class VideoError(VideoprocError):
    """One video cannot be read."""
