#!/usr/bin/env python3
"""A potts plugin with a solver that gives each node its cheapest label, given its neighbours'."""

from dataclasses import dataclass

import numpy as np

from potts_plugin import Call, Form, Problem, Solution, Solver, option, serve


@dataclass
class Sweeps(Solver):
    """Relabels half of the nodes at a time, each given its neighbours."""

    name = "greedy"
    accepts = (Form.NODE_TABLE, Form.EDGE_WEIGHTS)

    rounds: int = option(10, "how many times to relabel", min=0)

    def solve(self, call: Call, problem: Problem) -> Solution:
        nodes, (first, second) = problem.graph.nodes, problem.graph.edges.T
        tables = [term.values for term in problem.terms if term.form == Form.NODE_TABLE]
        alone = np.zeros((nodes, call.classes)) + sum(tables)
        states, random = alone.argmin(axis=1), np.random.default_rng(call.seed)
        for _ in range(self.rounds):
            costs = alone.copy()
            for term in problem.terms:
                if term.form == Form.EDGE_WEIGHTS:
                    matrix = 1 - np.eye(call.classes) if term.matrix is None else term.matrix
                    np.add.at(costs, first, term.values[:, None] * matrix.T[states[second]])
                    np.add.at(costs, second, term.values[:, None] * matrix[states[first]])
            # If all moved at once, neighbours could swap labels for ever.
            states = np.where(random.random(nodes) < 0.5, costs.argmin(axis=1), states)
        return Solution(states, iterations=self.rounds)


if __name__ == "__main__":
    serve(Sweeps)
