from spreadable.cli import main

main()
