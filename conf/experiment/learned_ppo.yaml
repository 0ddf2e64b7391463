# PPO, with buying and answering offers left to a second learner.
algorithm: ppo
hybrid: learned
