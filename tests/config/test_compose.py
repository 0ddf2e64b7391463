from pathlib import Path

import pytest
import yaml
from hydra import initialize

from monopoly_marl import Game
from monopoly_marl.config.changes import digest
from monopoly_marl.config.loading.sources import Sources
from monopoly_marl.config.options import CONF, option_names
from monopoly_marl.config.schemas.rules import read_rules
from monopoly_marl.config.validation import plain


@pytest.fixture
def shown(cli):
    def show(*words, command="train"):
        status, out, errors = cli(command, "--cfg", "job", *words)
        assert (status, errors) == (0, "")
        return yaml.safe_load(out)

    return show


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    "option", sorted(f"{p.parent.name}={p.stem}" for p in CONF.glob("*/*.yaml"))
)
def test_every_shipped_option_is_valid(shown, option):
    group, name = option.split("=")
    needed = ["model=afterstate"] * (option in ("opponents=bargainers", "opponents=pushovers"))
    config = shown(
        option, *needed, command={"cluster": "launch", "sweep": "sweep"}.get(group, "train")
    )
    if group == "experiment":
        kind, algorithm = name.split("_")[-2:] if name.endswith(("_ppo", "_dqn")) else ("", "ppo")
        hybrid = {"hybrid": "rules", "learned": "learned"}.get(kind, "none")
        assert (config["algorithm"]["name"], config["hybrid"]["name"]) == (algorithm, hybrid)
    else:
        assert config[group].get("name", name) == name


def test_an_experiment_lies_beneath_a_file_and_the_command_line(shown):
    write("mine.yaml", "experiment: paper_standard_dqn\nalgorithm: {lr: 0.5, n_step: 2}")
    config = shown("--config", "mine.yaml", "algorithm.n_step=3")
    assert [config["algorithm"][key] for key in ("replay", "lr", "n_step")] == [10000, 0.5, 3]
    assert (config["reward"]["outcome"], config["hybrid"]["buy"]) == (10, False)
    assert (
        shown("experiment=paper_hybrid_dqn", "algorithm=ppo")["algorithm"] == shown()["algorithm"]
    )


@pytest.mark.parametrize("name", option_names("rules"))
def test_the_library_reads_rules_as_hydra_does(shown, name):
    assert shown(f"rules={name}")["rules"] == plain(read_rules(name))


def test_the_library_works_inside_another_hydra_application():
    with initialize(version_base="1.3"):
        assert Game({"name": "bonjour2022", "starting_cash": 7}).player(1).cash == 7


def test_values_override_groups_in_any_order(shown):
    config = shown("rules.salary=$1,000", "rules=friedman2009", "samples=1e6", "games=${samples}")
    assert (config["rules"]["salary"], config["rules"]["seats"]) == (1000, 2)
    assert config["samples"] == config["games"] == 1_000_000


def test_seats_follow_the_rules_unless_they_are_set(train_config):
    assert train_config("rules=friedman2009").table_size == 2
    assert train_config("rules=friedman2009", "seats=3").table_size == 3


def test_an_option_on_the_command_line_sets_aside_the_files_keys_for_its_group(shown):
    write("mine.yaml", "opponents: {bots: [fp_a]}")
    assert shown("--config", "mine.yaml", "opponents=random")["opponents"]["bots"] == ["random"]


def test_a_users_folder_can_stand_in_for_shipped_files_with_just_the_keys_it_changes(shown):
    write("mine/algorithm/ppo.yaml", "lr: 0.777")
    write("mine/rules/lean.yaml", "salary: 100")
    config = shown("--config-dir", "mine", "rules=lean")
    assert config["algorithm"] == shown()["algorithm"] | {"lr": 0.777}
    assert config["rules"] == shown()["rules"] | {"name": "lean", "salary": 100}
    write("mine/train.yaml", (CONF / "train.yaml").read_text().replace("seed: 0", "seed: 9"))
    assert shown("--config-dir", "mine")["seed"] == 9


@pytest.mark.parametrize("path", ["2024", "~/runs/é=1 [a]", "a,b"])
def test_a_path_is_taken_as_typed(shown, path):
    assert shown(f"out={path}")["out"] == path


@pytest.mark.parametrize(
    "text",
    [
        "rules: {name: bonjour2022, salary: 5}\nalgorithm: {lr: 2e-4}\nminutes: 3",
        "defaults: [train, {override /rules: bonjour2022}, _self_]\n"
        "rules: {salary: 5}\nalgorithm: {lr: 0.0002}",
    ],
)
def test_a_users_file_sets_keys_and_the_command_line_wins(shown, text):
    write("mine.yaml", text)
    config = shown("minutes=9", "--config", "mine.yaml")
    assert (config["rules"]["jail_throws"], config["rules"]["salary"]) == (0, 5)
    assert (config["algorithm"]["lr"], config["minutes"]) == (0.0002, 9)


def test_a_resolved_config_is_a_config_file(shown):
    config = shown("rules=frayn2005", "model=flat", "reward=paper", "seed=4")
    write("config.yaml", yaml.safe_dump(config))
    assert shown("--config", "config.yaml") == config
    assert shown("--config", "config.yaml", "rules=official")["rules"] == shown()["rules"]


def test_a_users_folder_adds_options_and_groups(shown):
    write("my conf/rules/lean.yaml", "defaults: [bonjour2022, _self_]\nname: lean\nsalary: 50")
    write("my conf/opponents/twins.yaml", "bots: [fp_b]")
    write("my conf/experiment/quick.yaml", "# @package _global_\nminutes: 1")
    config = shown("--config-dir", "my conf", "rules=lean", "opponents=twins", "+experiment=quick")
    assert (config["rules"]["salary"], config["rules"]["bank_buys_at"]) == (50, 0.5)
    assert config["opponents"] == {"name": "twins", "bots": ["fp_b"], "league": None}
    assert config["minutes"] == 1


def test_a_label_like_a_shipped_name_survives_in_a_resolved_config(shown):
    write("low.yaml", "defaults: [bonjour2022]\nname: bonjour_low\nsalary: 1")
    config = shown("rules=low.yaml")
    write("config.yaml", yaml.safe_dump(config))
    assert shown("--config", "config.yaml") == config


def test_a_group_takes_a_file(shown):
    write("règles.yaml", "name: bonjour2022\nstarting_cash: $2,000")
    assert (
        shown("rules=règles.yaml")["rules"]
        == shown("rules=bonjour2022", "rules.starting_cash=2000")["rules"]
    )


def test_a_new_target_does_not_inherit_the_old_ones_arguments(shown):
    config = shown("model.network.width=8", "model.network._target_=mine.Net")
    assert config["model"]["network"] == {"width": 8, "_target_": "mine.Net"}


def test_naming_the_option_in_use_keeps_the_files_keys(shown):
    assert shown("experiment=advised_ppo", "algorithm=ppo")["algorithm"]["batch"] == 16384


def test_a_time_in_a_folder_of_options_stays_a_time(shown):
    write("mine/cluster/site.yaml", "defaults: [slurm, _self_]\ntime: 12:00:00")
    config = shown("--config-dir", "mine", "cluster=site", command="launch")
    assert config["cluster"]["time"] == "12:00:00"


def test_cfg_job_prints_what_show_config_does_and_runs_nothing(cli):
    assert cli("evaluate", "--cfg", "job", "seed=3") == cli("evaluate", "seed=3", "--show-config")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("model", ["factored", "afterstate"])
@pytest.mark.parametrize("name", ["a2c", "ppo2"])
def test_a_users_own_algorithm_gets_its_keys_and_no_others(model, name):
    keys = {"_target_": "my_module.Mine", "name": name, "lr": 0.5, "critic": {"weight": 2}}
    write(f"mine/algorithm/{name}.yaml", yaml.safe_dump(keys))

    def algorithm(*words, file=None, folder=None):
        sources = Sources.given([f"model={model}", *words], file, folder)
        return sources.compose("train")["algorithm"]

    assert algorithm(f"algorithm={name}", folder=Path("mine")) == keys
    assert algorithm(f"algorithm=mine/algorithm/{name}.yaml") == keys
    write("config.yaml", yaml.safe_dump({"algorithm": keys}))
    assert algorithm("algorithm.lr=1", file=Path("config.yaml")) == keys | {"lr": 1}


@pytest.mark.parametrize("model", ["factored", "afterstate"])
def test_a_users_own_algorithm_may_start_from_a_shipped_ones_keys(model):
    write("mine/algorithm/a2c.yaml", "defaults: [ppo, _self_]\n_target_: my.Mine\nname: a2c")
    mine = Sources.given([f"model={model}", "algorithm=a2c"], folder=Path("mine")).compose("train")
    ppo = Sources.given([f"model={model}"]).compose("train")
    assert mine["algorithm"] == ppo["algorithm"] | {"_target_": "my.Mine", "name": "a2c"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("salary: 5".encode("utf-16"), "is not UTF-8"), (b"defaults: [lean]", "starts from itself")],
)
def test_a_users_option_that_hydra_cannot_read_gets_one_line(cli, content, cause):
    Path("mine/rules").mkdir(parents=True)
    Path("mine/rules/lean.yaml").write_bytes(content)
    status, _, errors = cli("train", "--config-dir", "mine", "rules=lean")
    assert (status, errors.count("\n")) == (2, 1)
    assert f"in mine {cause}" in errors


def test_a_key_that_is_null_changes_no_folders_name():
    assert digest({"a": 1, "b": {"c": 2}}) == digest({"b": {"new": None, "c": 2}, "a": 1})
    assert digest({"a": 1}) != digest({"a": 1, "new": 0})
