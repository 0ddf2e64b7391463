"""The keys of conf/export.yaml."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from monopoly_marl.config.rules import RulesConfig, read_rules
from monopoly_marl.config.validation import Count, schema

Format = Literal["torchscript", "pt2", "onnx"]


def _chosen(choice: Any) -> Any:
    return read_rules(choice) if isinstance(choice, str | dict) else choice


@schema
class ExportConfig:
    policy: str
    format: Format
    rules: Annotated[RulesConfig | None, BeforeValidator(_chosen)]
    positions: Annotated[Count, Field(ge=100, le=10**6)]
    out: str

    def __post_init__(self) -> None:
        if not self.policy:
            raise ValueError("name the policy to export, as in policy=runs/first")
