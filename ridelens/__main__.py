from ridelens.cli.main import main

main()
