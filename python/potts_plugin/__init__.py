"""Write potts features and classifiers in Python.

A plugin is an executable script named potts-plugin-* that calls `serve` with
subclasses of `Features` or `Classifier`. Inputs are NumPy views of memory
shared with the host: they are read-only, and gone when the call returns.
"""

from .call import Call, Crop, Field, Samples
from .server import serve
from .stage import Classifier, Features, Setup, State, Traits, auto_option, file_option, option

__all__ = [
    "Call",
    "Classifier",
    "Crop",
    "Features",
    "Field",
    "Samples",
    "Setup",
    "State",
    "Traits",
    "auto_option",
    "file_option",
    "option",
    "serve",
]
