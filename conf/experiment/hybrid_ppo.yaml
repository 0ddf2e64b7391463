# PPO, with buying and answering offers left to the paper's rules.
algorithm: ppo
hybrid: rules
