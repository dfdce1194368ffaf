"""Learn to label every pixel of an image from examples, and minimise energies, with NumPy arrays in and out.

    model = potts.train(images, masks)
    labels = model.predict(image)
    labels = potts.solve(unary, right=1.5, down=1.5).labels

The work is done by the potts program. The first call starts it, and it ends with Python.
"""

from ._errors import BudgetError, DataWarning, Error, HostError, InputError, MissingFileError
from ._model import Model, load, train
from ._runs import experiment, run
from ._session import close, configure
from ._solve import Solution, dense_crf, solve

__all__ = [
    "BudgetError",
    "DataWarning",
    "Error",
    "HostError",
    "InputError",
    "MissingFileError",
    "Model",
    "Solution",
    "close",
    "configure",
    "dense_crf",
    "experiment",
    "load",
    "run",
    "solve",
    "train",
]
