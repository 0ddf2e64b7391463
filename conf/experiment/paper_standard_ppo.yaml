# The paper's standard agent: its hybrid one, without the rules.
experiment: paper_hybrid_ppo
hybrid: none
