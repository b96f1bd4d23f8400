"""Faults that a user can mend. Commands print each as one line, with no traceback."""


class NavriskError(Exception):
    """A fault whose text names the cause and the remedy."""


class ParameterError(NavriskError):
    """A parameter, option or parameter file is wrong."""


class ModelError(NavriskError):
    """A model file is missing, damaged or made for other features."""
