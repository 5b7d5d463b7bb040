"""Failures that users are meant to read: the problem, the place, then the remedy."""


class ReportgenError(Exception):
    """The command line prints the message without a traceback and exits with `status`."""

    status = 1


class InputError(ReportgenError, ValueError):
    """Bad input or usage."""

    status = 2


class UnreachableError(ReportgenError):
    """R, the wiki or a system library could not be reached."""

    status = 3
