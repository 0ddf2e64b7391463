# A running Ray cluster that has this project's dependencies, through its job API.
# Its token is taken from RAY_AUTH_TOKEN or ~/.ray/auth_token.
name: ray_job
address: http://127.0.0.1:8265
nodes: 1              # to wait for
gpus: 0               # above 0, the learner takes one, unless `resources` says otherwise
python: python
