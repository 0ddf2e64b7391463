"""RLlib's PPO learner, with schedules that follow the budget and a state that needs no pickle."""

from typing import Any

import torch
from ray.rllib.algorithms.ppo.torch.ppo_torch_learner import PPOTorchLearner
from ray.rllib.core.columns import Columns
from ray.rllib.utils.schedules.scheduler import Scheduler
from torch import Tensor

from monopoly_marl.models.policy import Policy
from monopoly_marl.training.modules import MODULE_ID

# RLlib's names for the losses, and the names that they are logged under.
LOSSES = {
    "policy_loss": "loss/policy",
    "vf_loss": "loss/value",
    "total_loss": "loss/total",
    "entropy": "ppo/entropy",
    "approximate_kl": "ppo/kl",
    "clip_fraction": "ppo/clip_fraction",
    "vf_explained_var": "ppo/explained_variance",
}


class Learner(PPOTorchLearner):
    @property
    def policy(self) -> Policy:
        return self.module[MODULE_ID].unwrapped().policy

    def configure_optimizers_for_module(self, module_id: str, config: Any = None) -> None:
        """No schedule is registered, so nothing but `set_schedule` changes the learning rate."""
        params = self.get_parameters(self.module[module_id])
        optimizer = torch.optim.Adam(params, lr=config.lr, eps=1e-5, fused=True)
        self.register_optimizer(module_id=module_id, optimizer=optimizer, params=params)

    def set_schedule(self, lr: float, entropy: float) -> None:
        self._set_optimizer_lr(self.get_optimizer(MODULE_ID), lr)
        self.entropy_coeff_schedulers_per_module[MODULE_ID] = Scheduler(
            entropy, framework=self.framework, device=self._device
        )

    def compute_loss_for_module(
        self, *, module_id: str, config: Any, batch: dict[str, Any], fwd_out: dict[str, Any]
    ) -> Tensor:
        """RLlib's loss. Its exact KL needs whole distributions; this estimate needs none."""
        log_ratio = fwd_out[Columns.ACTION_DIST_INPUTS][0].detach() - batch[Columns.ACTION_LOGP]
        if Columns.LOSS_MASK in batch:  # the stock path pads each episode with a step
            log_ratio = log_ratio[batch[Columns.LOSS_MASK]]
        change = log_ratio.expm1()
        drift = {
            "approximate_kl": (change - log_ratio).mean(),  # Schulman 2020's k3
            "clip_fraction": (change.abs() > config.clip_param).float().mean(),
        }
        self.metrics.log_dict(drift, key=module_id, window=1)
        return super().compute_loss_for_module(
            module_id=module_id, config=config, batch=batch, fwd_out=fwd_out
        )

    def weights(self) -> dict[str, Tensor]:
        return {
            name: value.cpu().clone() for name, value in self.policy.network.state_dict().items()
        }

    def optimizer_state(self) -> dict[str, Tensor]:
        """Adam's moments and step counts, named as "exp_avg/body.0.weight"."""
        state = self.get_optimizer(MODULE_ID).state
        return {
            f"{moment}/{name}": value
            for name, parameter in self.policy.network.named_parameters()
            for moment, value in state.get(parameter, {}).items()
        }

    def restore(self, weights: dict[str, Tensor], optimizer_state: dict[str, Tensor]) -> None:
        self.policy.network.load_state_dict(weights)
        parameters = dict(self.policy.network.named_parameters())
        for key, value in optimizer_state.items():
            moment, _, name = key.partition("/")
            self.get_optimizer(MODULE_ID).state[parameters[name]][moment] = value.to(
                self._device, copy=True
            )
