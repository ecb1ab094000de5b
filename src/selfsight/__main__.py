from selfsight.cli.main import main

main()
