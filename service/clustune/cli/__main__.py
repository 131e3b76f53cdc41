from clustune.cli import main

main()
