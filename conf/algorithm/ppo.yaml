# Proximal policy optimisation, on RLlib's learner.
name: ppo
batch: 8192             # samples in an update
minibatch: 1024         # smaller ones lose much of their time to overhead
epochs: 1
lr: 0.001               # Adam's, falling in a straight line over the budget...
final_lr: 0.00005       # ...to this
entropy: 0.005          # the bonus, falling likewise
final_entropy: 0.001
clip: 0.2
value_weight: 1.0
max_grad_norm: 1.0
# Both apply per round of the game. Discounting per decision teaches an agent to stall.
# (RLlib's stock path, sampler=pettingzoo, can only apply them per decision.)
gamma: 0.997
gae_lambda: 0.9
