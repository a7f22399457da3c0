"""From a trainer's buffers to its advantages, with digests that are the same on every machine.

Copy `Rollout` and `ppo_targets` for a control task, or `token_targets` and `grpo_advantages` for a
language model. The rest makes up some data.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import samebits as sb
from samebits import rl

Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]


@dataclass
class Rollout:
    """T steps of N environments, each of which resets in the step that ends its episode."""

    rewards: Floats  # [T, N]
    values: Floats  # [T, N], of the observation that each step acted on
    episode_starts: Flags  # [T, N], whether that observation began an episode
    timeouts: Flags  # [T, N], whether the time limit, and not the task, ended the episode here
    final_values: Floats  # [T, N], of the episode's final observation; read only at timeouts
    last_done: Flags  # [N], whether the last step ended an episode, in either way
    last_value: Floats  # [N], of the observation that the next rollout starts from


def ppo_targets(
    rollout: Rollout, gamma: float = 0.99, lambda_: float = 0.95
) -> tuple[Floats, Floats]:
    """Normalised advantages for the policy, and targets for the critic."""
    ended = rl.terminateds_from_starts(rollout.episode_starts, rollout.last_done, time_axis=0)
    # After a timeout in the last step, last_value belongs to the next episode.
    successors = rollout.final_values.copy()
    successors[-1] = np.where(rollout.timeouts[-1], successors[-1], rollout.last_value)
    advantages = rl.compute_gae(
        rollout.rewards,
        rollout.values,
        terminateds=(ended == 1) & ~rollout.timeouts,
        truncateds=rollout.timeouts,
        gamma=gamma,
        lambda_=lambda_,
        bootstrap_values=successors,
        time_axis=0,
    )
    return rl.normalize(advantages), advantages + rollout.values


def token_targets(
    rewards: Floats, values: Floats, generated: Flags, gamma: float = 1.0, lambda_: float = 0.95
) -> tuple[Floats, Floats]:
    """The same for `[responses, tokens]`. `generated` is false on padding and on tools' output."""
    never = np.broadcast_to(False, rewards.shape)  # nothing follows a row's last generated token
    advantages = rl.compute_gae(rewards, values, never, None, gamma, lambda_, mask=generated)
    return rl.normalize(advantages, generated), np.where(generated, advantages + values, 0)


def grpo_advantages(scores: Floats, generated: Flags, samples_per_prompt: int) -> Floats:
    """Each token gets its response's standing among the neighbouring responses to one prompt."""
    standing: Floats = rl.compute_group_advantages(scores, samples_per_prompt)
    return np.where(generated, standing[:, None], 0)


def made_up(rng: np.random.Generator, *shape: int) -> Floats:
    return (rng.integers(-1024, 1024, shape) / 1024).astype(np.float32)


def made_up_rollout(rng: np.random.Generator, steps: int, envs: int, time_limit: int) -> Rollout:
    starts, timeouts = np.zeros((2, steps, envs), bool)
    done, age = np.ones(envs, bool), np.zeros(envs, int)
    for t in range(steps):
        starts[t], age = done, np.where(done, 1, age + 1)
        failed = rng.integers(40, size=envs) == 0
        timeouts[t] = (age == time_limit) & ~failed
        done = failed | timeouts[t]
    rewards, values, final_values = made_up(rng, 3, steps, envs)
    final_values[~timeouts] = np.nan
    return Rollout(rewards, values, starts, timeouts, final_values, done, made_up(rng, envs))


def made_up_responses(rng: np.random.Generator, count: int, tokens: int) -> tuple[Floats, Flags]:
    """Rewards, with a score of 0 or 1 on each response's last token, and the generated tokens."""
    lengths = rng.integers(tokens // 2, tokens + 1, count)
    generated = np.arange(tokens) < lengths[:, None]
    generated[:, tokens // 8 : tokens // 4] = False
    rewards = np.zeros((count, tokens), np.float32)
    rewards[np.arange(count), lengths - 1] = rng.integers(2, size=count)
    return rewards, generated


def main() -> None:
    rng = np.random.default_rng(0)
    advantages, targets = ppo_targets(made_up_rollout(rng, steps=128, envs=64, time_limit=32))
    print("PPO advantages     ", sb.digest(advantages))
    print("PPO value targets  ", sb.digest(targets))

    rewards, generated = made_up_responses(rng, count=32, tokens=256)
    advantages, targets = token_targets(rewards, made_up(rng, 32, 256), generated)
    print("token advantages   ", sb.digest(advantages))
    print("token value targets", sb.digest(targets))
    print("GRPO advantages    ", sb.digest(grpo_advantages(rewards.sum(axis=1), generated, 8)))


if __name__ == "__main__":
    main()
