# Optuna, over the keys that DQN is most sensitive to.
name: dqn
search: optuna
train: {algorithm: dqn}
space:
  algorithm.lr: {log: [7.0e-5, 7.0e-4]}
  algorithm.n_step: {int: [2, 8]}
  algorithm.replay_ratio: [2, 4]
  algorithm.epsilon: {uniform: [0.05, 0.3]}
  algorithm.target_every: [4096, 16384]
