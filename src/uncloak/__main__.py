import sys

from uncloak.cli.main import main

sys.exit(main())
