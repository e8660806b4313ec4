"""`persense --help`. Written out, since loading every command to ask it would be slow."""

COMMANDS = {
    "Run": {
        "demo": "serve a study with simulated respondents",
        "serve": "run the web server, with a worker beside it",
        "worker": "run Celery workers alone",
        "create_user": "add a researcher, or reset a password",
        "delete_user": "delete a researcher's account",
        "create_token": "make an API token",
        "fetch_models": "download the models of the installed extras",
        "backup": "copy everything to one file",
        "restore": "fill an empty database from a backup",
    },
    "Collect": {
        "create_study": "make a study from a template or a TOML file",
        "add_picture": "store a picture for a study's wording",
        "check_study": "say what would become of a Qualtrics survey",
        "settle_study": "settle the notes on a study from Qualtrics",
        "show_study": "print a study's questionnaire as TOML",
        "simulate": "add simulated respondents",
        "import_responses": "read answers from another tool's file",
        "import_bundle": "make a study from a replication bundle",
        "erase": "erase one person",
    },
    "Analyse": {
        "describe": "describe the sample",
        "correlate": "correlate scales and numbers",
        "regress": "fit a regression in steps",
        "compare": "compare conditions or groups",
        "analyses": "list or run the saved analyses, or print the plan",
        "train": "train the models now",
        "fuse": "merge a question's options",
        "predict": "predict answers from a file of item answers",
        "export": "write a table",
        "report": "write the study report",
        "bundle": "write a replication bundle",
    },
    "Text and praise": {
        "text_train": "learn to estimate traits from texts",
        "text_predict": "estimate traits from texts",
        "corpus_add": "index texts as evidence about acts",
        "praise": "judge whether acts deserve praise",
        "praise_train": "refit the judge on your own labelled acts",
    },
}


def usage() -> str:
    lines = ["usage: persense COMMAND [options]"]
    for group, commands in COMMANDS.items():
        lines += ["", f"{group}:", *(f"  {name:<18}{does}" for name, does in commands.items())]
    lines += [
        "",
        "`persense COMMAND --help` has the options. `persense help` adds Django's commands.",
    ]
    return "\n".join(lines)
