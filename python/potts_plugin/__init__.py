"""Write potts stages in Python.

A plugin is an executable script named potts-plugin-* that calls `serve` with subclasses of `Features`,
`Classifier`, `GraphStage`, `Potential` or `Solver`. Inputs are NumPy views of memory shared with the host:
they are read-only, and gone when the call returns. `potts_plugin.autograd` has stages for PyTorch.
"""

from .call import Call, Crop, Samples
from .kinds import Classifier, Features, GraphStage, Potential, Solver
from .server import serve
from .stage import Setup, State, Traits, auto_option, file_option, list_parameter, option, parameter
from .values import Field, Form, Gradient, Graph, Painting, Problem, Sets, Solution, Term

__all__ = [
    "Call",
    "Classifier",
    "Crop",
    "Features",
    "Field",
    "Form",
    "Gradient",
    "Graph",
    "GraphStage",
    "Painting",
    "Potential",
    "Problem",
    "Samples",
    "Sets",
    "Setup",
    "Solution",
    "Solver",
    "State",
    "Term",
    "Traits",
    "auto_option",
    "file_option",
    "list_parameter",
    "option",
    "parameter",
    "serve",
]
