"""Says where the package keeps the C++ library: python -m ptxsig --cmake-dir."""

import argparse
from pathlib import Path

FOLDERS = {"cmake": "lib/cmake/ptxsig", "include": "include"}


def main() -> None:
    parser = argparse.ArgumentParser("python -m ptxsig", description="For anything else, run `ptxsig`.")
    choice = parser.add_mutually_exclusive_group(required=True)
    for name, folder in FOLDERS.items():
        choice.add_argument(f"--{name}-dir", dest="folder", action="store_const", const=folder, help=f"print {folder}")
    print(Path(__file__).resolve().parent / parser.parse_args().folder)


if __name__ == "__main__":
    main()
