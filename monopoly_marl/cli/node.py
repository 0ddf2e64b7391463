"""`monopoly-marl node`"""

from monopoly_marl.config.launch import NodeConfig
from monopoly_marl.config.sources import Sources


def load(sources: Sources) -> NodeConfig:
    return sources.load(NodeConfig, "node")


def run(config: NodeConfig) -> int:
    from monopoly_marl.cluster.node import run_node

    run_node(config)
    return 0
