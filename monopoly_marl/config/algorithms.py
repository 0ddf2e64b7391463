"""The keys of conf/algorithm/."""

from typing import Annotated, Literal

from pydantic import Field

from monopoly_marl.config.validation import Count, Fraction, Positive, Real, schema


@schema
class _Shared:
    batch: Annotated[Count, Field(le=2**22)]
    minibatch: Count
    rare_minibatch: Count
    lr: Positive
    lr_decay_to: Fraction
    max_grad_norm: Positive
    gamma: Fraction
    discount_by: Literal["round", "decision"]


@schema
class PPOConfig(_Shared):
    name: Literal["ppo"]
    epochs: Count
    entropy: Real
    entropy_decay_to: Fraction
    clip: Positive
    value_weight: Real
    gae_lambda: Fraction

    def __post_init__(self) -> None:
        if self.batch % self.minibatch or self.batch < 2:
            raise ValueError(
                f"batch ({self.batch}) must be a multiple of minibatch ({self.minibatch}), "
                "and at least 2"
            )


@schema
class DQNConfig(_Shared):
    name: Literal["dqn"]
    n_step: Annotated[Count, Field(le=256)]
    replay: Count
    replay_start: Count
    replay_ratio: Positive
    target_every: Count
    target_unit: Literal["samples", "games"]
    epsilon: Fraction
    epsilon_end: Fraction
    epsilon_fraction: Fraction

    def __post_init__(self) -> None:
        if max(self.batch, self.replay_start) > self.replay:
            raise ValueError(
                f"replay ({self.replay}) must hold a batch ({self.batch}), "
                f"and replay_start ({self.replay_start})"
            )


AlgorithmConfig = Annotated[PPOConfig | DQNConfig, Field(discriminator="name")]
