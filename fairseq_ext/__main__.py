import sys

from fairseq_ext.cli.main import main

sys.exit(main())
