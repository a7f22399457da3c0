"""The problem that every RL contestant solves."""

GAMMA = 0.99
LAMBDA = 0.95
ACTIONS = 4
FLAG_RATE = 0.05
