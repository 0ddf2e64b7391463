# The game of Bonjour et al. 2022 (arXiv 2103.00683), with its simulator's habits but not its bugs.
defaults:
  - official
  - _self_

name: bonjour2022
doubles_throw_again: false
jail_throws: 0
cards: with_replacement
trading: unmortgaged
bank_buys_at: 0.5
bankrupt_deeds: bank
creditor_paid_in_full: true
