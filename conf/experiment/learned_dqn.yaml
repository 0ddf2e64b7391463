# DQN, with buying and answering offers left to a second learner.
algorithm: dqn
hybrid: learned
