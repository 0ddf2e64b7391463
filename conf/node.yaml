# `monopoly-marl node`. Every node and client needs the same secret in RAY_AUTH_TOKEN.

head: null            # HOST:PORT of the head to join; null: be the head
port: 6379            # the head's; 0: any that is free
address_file: null    # the head writes its HOST:PORT here once it is up
interface: null       # the network to use, as eth0; null: the one towards the head, or by default
cpus: null            # null: all that this process may use
gpus: null            # null: all that are visible
jobs_port: null       # the head also serves Ray's job API on this port, for cluster=ray_job
wait_seconds: 300     # for the head to come up
