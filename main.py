# Installing gives the folders this name, which a type checker cannot see.
from lowdim.gui.app import main  # pyright: ignore[reportMissingImports]

if __name__ == "__main__":
    raise SystemExit(main())
