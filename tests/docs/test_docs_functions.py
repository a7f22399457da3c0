"""The functions that the pages and examples/advantages.py offer for copying do what they say.

Those for RL trainers are held to float64 loops that do what each trainer does.
"""

import re
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from checkout import ROOT
from doc_pages import SNIPPETS
from numpy.testing import assert_allclose
from python.py_support import normal, output_of

import samebits as sb

EXAMPLE = ROOT / "examples" / "advantages.py"
GAMMA, LAMBDA = 0.97, 0.9

# Snippets run in forks of this process, where OpenMP would hang if it had started threads.
torch.set_num_threads(1)

example = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-5, atol=1e-5, equal_nan=False)


def defined(name):
    """The function of that name, from the snippet that defines it."""
    (code,) = (snippet.code for snippet in SNIPPETS if f"def {name}(" in snippet.code)
    exec(code, variables := {})
    return variables[name]


def summed_errors(errors, ends):
    """GAE by its definition: each step's sum of decayed TD errors, to the end of its episode."""
    result = np.zeros(len(errors))
    for first in range(len(errors)):
        for t in range(first, len(errors)):
            result[first] += (GAMMA * LAMBDA) ** (t - first) * errors[t]
            if ends[t]:
                break
    return result


def first_step_gae(rewards, values, starts, last_done, last_value):
    """SB3's and CleanRL's: a step has no successor if the next observation starts an episode."""
    ends = np.vstack([starts[1:], last_done]) == 1
    following = np.vstack([values[1:], last_value]).astype(np.float64)
    errors = rewards + GAMMA * np.where(ends, 0, following) - values
    return np.stack([summed_errors(*env) for env in zip(errors.T, ends.T, strict=True)], axis=1)


def token_gae(rewards, values, mask):
    """verl's: other tokens pass the value and the advantage on, undiscounted."""
    result = np.zeros(mask.shape)
    for row, kept in enumerate(mask == 1):
        own = values[row, kept].astype(np.float64)
        errors = rewards[row, kept] + GAMMA * np.append(own[1:], 0) - own
        result[row, kept] = summed_errors(errors, np.zeros(len(own)))
    return result


def whitened(x):
    return (x - x.mean()) / x.std(ddof=1)


@pytest.fixture
def rollout():
    made = example.made_up_rollout(np.random.default_rng(1), steps=40, envs=24, time_limit=10)
    made.last_done[0], made.timeouts[-1, 0] = True, False
    assert made.timeouts[-1].any() and not made.last_done.all()
    return made


def sb3_buffer(rollout):
    """SB3 adds the final observation's discounted value to the reward of a step that timed out."""
    rewards = rollout.rewards + GAMMA * np.where(rollout.timeouts, rollout.final_values, 0)
    starts = rollout.episode_starts.astype(np.float32)
    expected = first_step_gae(
        rewards, rollout.values, starts, rollout.last_done, rollout.last_value
    )
    buffer = SimpleNamespace(rewards=rewards, values=rollout.values, episode_starts=starts)
    buffer.gamma, buffer.gae_lambda, buffer.advantages = GAMMA, LAMBDA, np.zeros_like(rewards)
    return buffer, expected


def test_stable_baselines3(rollout):
    buffer, expected = sb3_buffer(rollout)
    last_values = torch.from_numpy(rollout.last_value[:, None])
    defined("compute_returns_and_advantage")(buffer, last_values, rollout.last_done)
    assert_close(buffer.advantages, expected)
    assert_close(buffer.returns, expected + rollout.values)


def test_cleanrl(rollout):
    arrays = {
        "rewards": rollout.rewards,
        "values": rollout.values,
        "dones": rollout.episode_starts,
        "next_done": rollout.last_done,
        "next_value": rollout.last_value[None],
    }
    tensors = {name: torch.tensor(x).float() for name, x in arrays.items()}
    advantages, returns = defined("cleanrl_targets")(**tensors, gamma=GAMMA, gae_lambda=LAMBDA)
    expected = first_step_gae(*arrays.values())
    assert_close(advantages, expected)
    assert_close(returns, expected + rollout.values)


def test_torchrl():
    """Its `terminated` drops the next value, and its `done` ends the sum."""
    rewards, values, following, chance = normal(2, 4, 6, 30, 1)
    terminated, done = chance > 1.3, chance > 0.8
    data = {
        ("next", "reward"): rewards,
        "state_value": values,
        ("next", "state_value"): following,
        ("next", "terminated"): terminated,
        ("next", "done"): done,
    }
    td = {key: torch.tensor(x) for key, x in data.items()}
    advantage = defined("torchrl_advantage")(td, GAMMA, LAMBDA)
    errors = rewards + GAMMA * np.where(terminated, 0, following.astype(np.float64)) - values
    expected = [summed_errors(*env) for env in zip(errors[..., 0], done[..., 0], strict=True)]
    assert_close(advantage, np.array(expected)[..., None])


def test_verl():
    rewards, generated = example.made_up_responses(np.random.default_rng(3), count=8, tokens=40)
    values = normal(3, 8, 40)
    tensors = torch.tensor(rewards), torch.tensor(values), torch.tensor(generated).long()
    advantages, returns = defined("verl_targets")(*tensors, GAMMA, LAMBDA)
    expected = token_gae(rewards, values, generated)
    assert_close(returns[generated], (expected + values)[generated])
    assert_close(advantages[generated], whitened(expected[generated]))


def test_the_examples_timeouts_equal_sb3s_adjusted_rewards(rollout):
    _, expected = sb3_buffer(rollout)
    advantages, targets = example.ppo_targets(rollout, GAMMA, LAMBDA)
    assert_close(advantages, whitened(expected))
    assert_close(targets, expected + rollout.values)


def test_the_examples_language_model_batch():
    rewards, generated = example.made_up_responses(np.random.default_rng(4), count=8, tokens=40)
    values = np.where(generated, normal(4, 8, 40), np.float32("nan"))
    advantages, targets = example.token_targets(rewards, values, generated, GAMMA, LAMBDA)
    expected = token_gae(rewards, values, generated)
    assert_close(advantages[generated], whitened(expected[generated]))
    assert_close(targets, np.where(generated, expected + values, 0))

    scores = np.array([0, 0, 0, 1, 1, 1, 1, 1], np.float32)
    standing = np.array([-0.5, -0.5, -0.5, 1.5, 0, 0, 0, 0])
    assert_close(example.grpo_advantages(scores, generated, 4), standing[:, None] * generated)


def test_the_example_prints_the_same_digests_on_the_portable_path(capsys):
    example.main()
    printed = capsys.readouterr().out.strip()
    assert len(set(re.findall(r" [0-9a-f]{64}$", printed, re.M))) == 5
    code = f"import runpy; runpy.run_path({str(EXAMPLE)!r}, run_name='__main__')"
    assert output_of(code, SAMEBITS_ISA=sb.info()["isas"][0], SAMEBITS_THREADS="1") == printed


def test_a_truncation_before_an_auto_reset_bootstraps_from_the_final_observation():
    def column(*steps):
        return np.array(steps)[:, None]

    advantages = defined("gymnasium_advantages")(
        rewards=column(1.0, 1.0, 0.0, 2.0),
        values=column(5.0, 5.0, 7.0, 100.0, 50.0),
        terminated=column(False, False, False, False),
        truncated=column(False, True, False, False),
        was_done=np.array([False]),
        gamma=GAMMA,
        lam=LAMBDA,
    )
    second = 1 + GAMMA * 7 - 5
    first = 1 + GAMMA * 5 - 5 + GAMMA * LAMBDA * second
    assert_close(advantages, column(first, second, 0, 2 + GAMMA * 50 - 100))


def test_the_plain_loop_gives_the_gradients_of_backward_in_order():
    def state_after(backward):
        torch.manual_seed(0)
        layers = torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4), torch.nn.Dropout()
        model = torch.nn.Sequential(*layers)
        backward(model, list(torch.randn(3, 8, 4)), lambda model, x: model(x).square().mean())
        gradients = [parameter.grad for parameter in model.parameters()]
        return sb.digest_all([*gradients, *model.buffers(), torch.get_rng_state()])

    with sb.torch.deterministic_mode():
        assert state_after(defined("plain_loop")) == state_after(sb.torch.backward_in_order)
