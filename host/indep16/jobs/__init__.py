"""The work that a command runs on a board: one pair, an enrolment or a watch."""
