"""The option that every command on a file of people shares."""

from argparse import ArgumentParser


def add_id_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--id",
        dest="id_column",
        default="",
        metavar="COL",
        help="a column of IDs, to be repeated beside each row's results",
    )
