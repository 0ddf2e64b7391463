"""The keys of conf/train.yaml and of its groups, and the checks between them."""

from typing import Annotated, Literal

from pydantic import Field

from monopoly_marl.config.agent import (
    ActionSetName,
    HybridConfig,
    InterfaceConfig,
    ModelConfig,
    ObservationName,
)
from monopoly_marl.config.algorithms import AlgorithmConfig
from monopoly_marl.config.evaluate import MAX_GAMES, Games
from monopoly_marl.config.opponents import OpponentsConfig
from monopoly_marl.config.plugins import Plugin
from monopoly_marl.config.resources import ResourcesConfig
from monopoly_marl.config.rules import RulesConfig
from monopoly_marl.config.validation import Count, Positive, Real, Whole, schema

MOST_SEATS = 4
BUDGETS = ("minutes", "cpu_minutes", "samples", "games")


@schema
class EvaluationConfig:
    opponents: Annotated[list[str], Field(min_length=1)] | None
    times: Count
    games: Games
    final_games: Games
    ladder_games: Annotated[Whole, Field(le=MAX_GAMES)]


@schema
class WandbConfig:
    mode: Literal["offline", "online", "disabled"]
    project: str
    entity: str | None
    group: str | None
    run_name: str | None


@schema
class TrainConfig:
    rules: RulesConfig
    opponents: OpponentsConfig
    algorithm: AlgorithmConfig
    model: ModelConfig
    hybrid: HybridConfig
    reward: Plugin
    resources: ResourcesConfig

    minutes: Positive | None
    cpu_minutes: Positive | None
    samples: Count | None
    games: Count | None

    seed: Whole
    out: str | None
    init_from: str | None

    seats: Annotated[Count, Field(ge=2, le=MOST_SEATS)] | None
    observation: ObservationName
    features: Plugin | None
    actions: ActionSetName
    mask_undo: bool
    sampler: Literal["batched", "pettingzoo"]

    evaluation: EvaluationConfig
    checkpoint_seconds: Real
    log_seconds: Real
    wandb: WandbConfig

    def __post_init__(self) -> None:
        if self.table_size > MOST_SEATS:
            raise ValueError(f"rules.seats is {self.rules.seats}, but training seats 2 to 4")
        if (self.resources.runners or 0) > self.algorithm.batch:
            raise ValueError(
                f"resources.runners ({self.resources.runners}) is more than "
                f"algorithm.batch ({self.algorithm.batch}), so some would have nothing to sample"
            )
        if self.algorithm.minibatch % self.resources.learners:
            raise ValueError(
                f"algorithm.minibatch ({self.algorithm.minibatch}) must be a multiple of "
                f"resources.learners ({self.resources.learners}), who share each one"
            )
        if self.sampler == "pettingzoo" and self.resources.precision == "bfloat16":
            raise ValueError("resources.precision=bfloat16 needs sampler=batched")
        if self.sampler == "pettingzoo" and self.opponents.league:
            raise ValueError(f"opponents={self.opponents.name} needs sampler=batched")
        if self.sampler == "pettingzoo" and (self.hybrid.learned or self.resources.gpus_per_runner):
            raise ValueError("hybrid=learned and runners on GPUs need sampler=batched")

    @property
    def judges(self) -> list[str]:
        """The opponents in evaluations."""
        return self.evaluation.opponents or self.opponents.bots

    @property
    def table_size(self) -> int:
        return self.seats or self.rules.seats

    @property
    def interface(self) -> InterfaceConfig:
        return InterfaceConfig(
            observation=self.observation,
            features=self.features,
            actions=self.actions,
            hybrid=self.hybrid,
            mask_undo=self.mask_undo,
        )
