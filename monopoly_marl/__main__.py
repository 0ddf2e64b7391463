import sys

from monopoly_marl.cli.main import main

sys.exit(main())
