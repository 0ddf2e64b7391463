# A Slurm job that starts a Ray cluster of its own. The job's folder must be on shared storage.
name: slurm
nodes: 1
cpus: 8               # on each node
gpus: 0               # on each node. Unless `resources` says otherwise, the learner takes one
memory: null          # on each node, as 32G; null: the site's default
time: "04:00:00"      # the limit for one stint
account: null
partition: null
mail: null            # an address, told when the job ends or fails
requeue: true         # save and queue again before the time limit, and after pre-emption
warning_seconds: 120  # that long before the limit
options: []           # further sbatch options, as ["--qos=high", "--constraint=a100"]
setup: []             # shell lines to run first, as ["module load cuda", "conda activate rl"]
python: null          # null: this one; or, with ssh, setup or image, whichever `python` is there
image: null           # an Apptainer image to run in
interface: null       # the network for Ray and NCCL, as ib0; null: that of the default route
ssh: null             # submit on this host, as me@login, rather than here...
folder: monopoly-marl # ...with the job in a folder under this one, from the home there
