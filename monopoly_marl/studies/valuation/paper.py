"""The figures of Brown, "Monopoly 101, Part II", for the US board. Sets are in board order."""

BANK_PAYMENT = 23.62
RATES_OF_RETURN = (0.0333, 0.0765, 0.0436, 0.1189, 0.0289, 0.0341, 0.0077, 0.0644, 0.0, 0.0)
START_VALUES = (435, 510, 529, 618, 601, 632, 530, 694, 1429, 229)
END_VALUES = (235, 610, 950, 1332, 1448, 1450, 1604, 1337, 382, 61)
