from opdoc.cli import main

main()
