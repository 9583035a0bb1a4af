"""The assignments' support code: a sample of articles for each student, and checks of their functions."""
