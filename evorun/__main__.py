from evorun.cli.main import main

raise SystemExit(main())
