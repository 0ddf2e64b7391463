# Kept in the run folder; `wandb sync` uploads it later.
mode: offline       # offline | online | disabled
project: monopoly-marl
entity: null
group: null
run_name: null      # null: the run folder's name
