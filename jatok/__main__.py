from jatok.cli import main

main()
