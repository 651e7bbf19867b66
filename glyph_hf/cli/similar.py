import argparse

from .arguments import add_model, open_vectors, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("word")
    add_query_arguments(parser)


def add_query_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--topn", type=positive, default=10, help="how many words to print")


def print_nearest(arguments: argparse.Namespace, plus: list[str], minus: list[str]) -> None:
    for word, cosine in open_vectors(arguments).most_similar(plus, minus, arguments.topn):
        print(f"{word}\t{cosine:.4f}")


def run(arguments: argparse.Namespace) -> None:
    print_nearest(arguments, [arguments.word], [])
