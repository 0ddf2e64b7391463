# Population-based training (Jaderberg et al. 2017). At each evaluation, the worst quarter take the
# weights of one of the best quarter, and its values, changed a little.
name: pbt
search: pbt
train: {}
space:
  algorithm.lr: {log: [2.0e-4, 4.0e-3]}
  algorithm.entropy: {log: [1.0e-3, 3.0e-2]}
