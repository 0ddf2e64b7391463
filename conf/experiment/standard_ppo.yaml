# PPO, making every decision itself.
algorithm: ppo
hybrid: none
