import argparse

lazy from fairseq_ext.text.languages import language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("languages", nargs="+", metavar="LANGUAGE", help="a code or a name")


def run(args: argparse.Namespace) -> None:
    for each in list(map(language, args.languages)):
        print(
            f"{each.code}: {each.name}; ISO 639-3 {each.alpha3}; "
            f"script {each.script or 'unknown'}; family {' > '.join(each.family) or 'unknown'}"
        )
