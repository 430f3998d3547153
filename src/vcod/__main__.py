"""`python -m vcod`, which is the form that launchers such as `torchrun` need."""

from vcod.cli.main import main

if __name__ == "__main__":
    main()
