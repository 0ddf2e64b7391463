# DQN, with buying and answering offers left to the paper's rules.
algorithm: dqn
hybrid: rules
