"""PPO learns to balance a pole on a cart. Try --steps 400.

The physics is computed by samebits too: with another library's sine, episodes would part ways
between machines. An episode's return is its length, at most 500.
"""

import statistics
from collections import deque

from training import descend, train

import samebits as sb
from samebits import nn

CARTS, HORIZON, EPOCHS, HIDDEN = 8, 16, 2, 16
TIME_LIMIT = 500
REWARD = 0.05  # scaled down from 1, so that values stay small


def fresh_carts() -> sb.Tensor:
    return sb.random.uniform(-0.05, 0.05, (CARTS, 4))


def push(state: sb.Tensor, right: sb.Tensor) -> tuple[sb.Tensor, sb.Tensor]:
    """The carts 0.02 s later, and which have failed. The constants are those of CartPole-v1."""
    _, speed, angle, spin = sb.split(state, 4, axis=1)
    sin, cos = sb.sin(angle), sb.cos(angle)
    thrust = (right * 20.0 - 10.0 + spin * spin * sin * 0.05) / 1.1
    turning = (sin * 9.8 - cos * thrust) / (2 / 3 - cos * cos * (0.05 / 1.1))
    speeding = thrust - turning * cos * (0.05 / 1.1)
    state = state + sb.concat([speed, speeding, spin, turning], axis=1) * 0.02
    return state, (abs(state[:, 0:1]) > 2.4) | (abs(state[:, 2:3]) > 0.2094395)


class Agent(nn.Module):
    """The carts are buffers, so that a checkpoint holds them too."""

    state: sb.Tensor
    age: sb.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.actor = nn.Sequential(nn.Linear(4, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 2))
        self.critic = nn.Sequential(nn.Linear(4, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))
        self.register_buffer("state", fresh_carts())
        self.register_buffer("age", sb.Tensor([[0]] * CARTS))
        self.returns: deque[int] = deque(maxlen=100)

    def play(self) -> list[sb.Tensor]:
        """States, actions, next states, failures and time-outs, each as (HORIZON, CARTS, ...)."""
        moves = []
        for _ in range(HORIZON):
            action = sb.random.categorical(self.actor(self.state)).reshape(CARTS, 1)
            following, failed = push(self.state, action)
            age = self.age + 1
            timed_out = age >= TIME_LIMIT
            moves.append((self.state, action, following, failed, timed_out))
            over = failed | timed_out
            self.returns.extend(age.numpy()[over.numpy()].tolist())
            self.state = sb.where(over, fresh_carts(), following)
            self.age = sb.where(over, 0, age)
        return [sb.stack(series) for series in zip(*moves, strict=True)]

    def surprise(self, states: sb.Tensor, actions: sb.Tensor) -> sb.Tensor:
        """Minus the log-probability of each action."""
        logits = self.actor(states).unsqueeze(2)
        surprise: sb.Tensor = sb.cross_entropy(logits, actions, reduction="none")
        return surprise


def main() -> None:
    sb.random.seed(1)
    agent = Agent()
    optimizer = sb.optim.Adam(agent.parameters(), lr=0.01)

    def step() -> float:
        with sb.no_grad():
            states, actions, following, failed, timed_out = agent.play()
            values, old_surprise = agent.critic(states), agent.surprise(states, actions)
            rewards = sb.Tensor(REWARD).expand(values.shape)
            advantages = sb.rl.compute_gae(
                rewards,
                values,
                failed,
                truncateds=timed_out,
                next_values=agent.critic(following),
                gamma=0.99,
                lambda_=0.95,
                time_axis=0,
            )
            targets, advantages = advantages + values, sb.rl.normalize(advantages)
        for _ in range(EPOCHS):
            ratio = sb.exp(old_surprise - agent.surprise(states, actions))
            gain = sb.minimum(ratio * advantages, sb.clamp(ratio, 0.8, 1.2) * advantages)
            descend(agent, optimizer, sb.mse_loss(agent.critic(states), targets) - sb.mean(gain))
        return statistics.fmean(agent.returns or [0])

    train(agent, optimizer, step, "mean return")


if __name__ == "__main__":
    main()
