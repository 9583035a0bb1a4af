"""The study: grids of tasks, the runner, the score cache and the recorded scores."""
