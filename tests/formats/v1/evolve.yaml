{population: 8, games: 2, test_games: 4, finalists: 2, final_games: 4, generations: 1,
 wandb: disabled, resources: debug, parallel: 1, out: evolution}
