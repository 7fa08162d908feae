from markerscope.cli import main

main()
