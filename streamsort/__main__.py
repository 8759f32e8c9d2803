"""The filter's entry point, also as `python -m streamsort`."""

import gc


def main() -> None:
    gc.disable()  # imports make no garbage, and looking for it is a tenth of start-up
    from streamsort.cli import filter

    gc.freeze()
    gc.enable()
    filter.main()


if __name__ == "__main__":
    main()
