# DQN, making every decision itself.
algorithm: dqn
hybrid: none
